"""Finds the items that two sequences have in common, in order."""

import difflib
from collections import defaultdict
from collections.abc import Hashable, Sequence

# The table takes a bit for each pair of items.
_MAX_PAIRS = 1_000_000_000


def common_items(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the indexes of a longest common subsequence. Of several alike, the first is kept, as by `cse`.

    difflib is either inexact or cubic on lines that repeat as often as those of IR, so it only takes what is too long.
    """
    if len(old) * len(new) > _MAX_PAIRS:
        blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
        return [(block.a + offset, block.b + offset) for block in blocks for offset in range(block.size)]

    places: dict[Hashable, int] = defaultdict(int)
    for index, item in enumerate(old):
        places[item] |= 1 << index
    # The usual table, with a row in one integer. A bit is set where the length does not grow with that old item.
    all_bits = (1 << len(old)) - 1
    rows = [all_bits]
    for item in new:
        row = rows[-1]
        matches = row & places[item]
        rows.append(((row + matches) | (row - matches)) & all_bits)

    pairs = []
    old_count, new_count = len(old), len(new)
    while old_count and new_count:
        last_bit = 1 << (old_count - 1)
        if rows[new_count] & last_bit:
            old_count -= 1
        elif rows[new_count - 1] & last_bit:
            old_count, new_count = old_count - 1, new_count - 1
            pairs.append((old_count, new_count))
        else:
            new_count -= 1
    return pairs[::-1]
