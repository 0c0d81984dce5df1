"""Compares two listings of IR. A renumbered value is not a change, but a different operand is."""

import difflib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from toyforge.explore.listing import Line, Listing, Value, values_by_line, without_names

Mark = Literal[" ", "+", "-", "~"]
"""Kept, added, removed, or kept with other operands."""

# The table of `common_items` takes a bit for each pair of items.
_MAX_PAIRS = 1_000_000_000


def marked_lines(before: Listing, after: Listing) -> Iterator[tuple[Mark, Line]]:
    """Yield the lines of both listings in the order of a unified diff, each with its mark."""
    successors = matching_lines(before, after)
    matched = set(successors.values())
    old_values, new_values = values_by_line(before), values_by_line(after)
    moved_from: dict[Value, Value] = {}

    def is_same(old: Value, new: Value) -> bool:
        if old.line in successors or new.line in matched:
            return (successors.get(old.line), old.position) == (new.line, new.position)
        # A definition that was moved, as constants are, shows as removed and added. Its users have not changed.
        if without_names(before[old.line].text.strip()) == without_names(after[new.line].text.strip()):
            return moved_from.setdefault(new, old) is old
        return old.name == new.name

    old_start = new_start = 0
    for old, new in sorted(successors.items()):
        yield from (("-", line) for line in before[old_start:old])
        yield from (("+", line) for line in after[new_start:new])
        changed = [pair for pair in zip(old_values[old], new_values[new], strict=True) if not is_same(*pair)]
        note = ", ".join(dict.fromkeys(f"{was.name} -> {now.name}" for was, now in changed))
        yield ("~", replace(after[new], note=note)) if changed else (" ", after[new])
        old_start, new_start = old + 1, new + 1
    yield from (("-", line) for line in before[old_start:])
    yield from (("+", line) for line in after[new_start:])


def matching_lines(before: Listing, after: Listing) -> dict[int, int]:
    """Map the index of each line that stays to its new index. Lines match if they differ only in names.

    Lines with the same location are paired first, and then the others in the gaps between them.
    """
    old, new = ([without_names(line.text) for line in listing] for listing in (before, after))
    anchors = common_items(
        [(text, line.location) for text, line in zip(old, before, strict=True)],
        [(text, line.location) for text, line in zip(new, after, strict=True)],
    )
    successors = dict(anchors)
    old_start = new_start = 0
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        for old_offset, new_offset in common_items(old[old_start:old_end], new[new_start:new_end]):
            was, now = before[old_start + old_offset].origins, after[new_start + new_offset].origins
            # What comes from other source lines is another operation, however alike it looks.
            if not (was and now and set(was).isdisjoint(now)):
                successors[old_start + old_offset] = new_start + new_offset
        old_start, new_start = old_end + 1, new_end + 1
    return successors


def common_items(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the indexes of a longest common subsequence. Of equal items the first is kept, as `cse` does.

    On lines that repeat as often as those of IR, difflib is either inexact or cubic. It is used only for sequences
    that are too long for the table.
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
