"""Which precompiled header pays. Each bit stands for some of a header's text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from toyforge.project.precompile.planning import worth_making


def bits(start, count):
    return ((1 << count) - 1) << start


CORE, DIALECTS, EXTRA = bits(0, 100), bits(100, 1000), bits(1100, 20)


def test_sources_that_are_nearly_alike_share_one_header():
    assert worth_making(CORE | EXTRA, [CORE, CORE], [], 10) == CORE


def test_a_large_header_follows_a_small_one():
    assert worth_making(CORE | DIALECTS | EXTRA, [CORE] * 20 + [CORE | DIALECTS], [], 10) == CORE | DIALECTS


def test_a_header_that_exists_is_not_made_again_for_a_little_more():
    assert worth_making(CORE | DIALECTS | EXTRA, [], [CORE | DIALECTS], 10) == 0


sets = st.integers(0, 2**40)


@settings(derandomize=True, max_examples=200)
@given(sets, st.lists(sets, max_size=6), st.lists(sets, max_size=3))
def test_a_source_is_offered_only_what_it_includes(mine, others, existing):
    assert worth_making(mine, others, existing, 1) & ~mine == 0
