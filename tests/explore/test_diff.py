"""The alignment of two listings."""

import functools

from hypothesis import given, settings
from hypothesis import strategies as st

from toyforge.explore.diff import common_items


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_the_alignment_is_a_longest_common_subsequence(old, new):
    @functools.cache
    def longest(a, b):
        if not (a and b):
            return 0
        return 1 + longest(a[1:], b[1:]) if a[0] == b[0] else max(longest(a[1:], b), longest(a, b[1:]))

    pairs = common_items(old, new)
    assert len(pairs) == longest(old, new)
    assert all(old[a] == new[b] for a, b in pairs)
    assert all(list(indexes) == sorted(set(indexes)) for indexes in zip(*pairs, strict=True))


def test_of_two_lines_alike_the_first_is_kept():
    assert common_items("xaay", "xay") == [(0, 0), (1, 1), (3, 2)]
