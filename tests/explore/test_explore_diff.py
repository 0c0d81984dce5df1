"""The explorer's alignment, and its reading of dumps that the default toolchain does not write."""

import functools

from hypothesis import given
from hypothesis import strategies as st

from toyforge.explore.alignment import common_items
from toyforge.explore.dumps import pass_listings
from toyforge.explore.runs import read_runs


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


def dumps(*headers):
    return "".join(
        f"// -----// IR Dump {header} ('builtin.module' operation) //----- //\nmodule {{\n}}\n\n" for header in headers
    )


def test_the_headers_of_later_releases_and_of_gcc():
    written = dumps(
        "Before Canonicalizer: canonicalize{ max-iterations=10 top-down=true}",
        "After Canonicalizer: canonicalize{ max-iterations=10 top-down=true}",
        "Before {anonymous}::Mine: unknown<{anonymous}::Mine>",
        "After {anonymous}::Mine Failed: unknown<{anonymous}::Mine>",
    )
    assert [(run.name, run.has_failed) for run in read_runs(written).runs] == [("canonicalize", False), ("Mine", True)]


def test_dumps_after_each_pass_are_enough_for_a_listing():
    listings = pass_listings(dumps("After CSE (cse)", "After SymbolDCE (symbol-dce)"))
    assert [(name, len(listing)) for name, listing in listings] == [("cse", 2), ("symbol-dce", 2)]
