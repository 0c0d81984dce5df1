"""Compares two listings of IR. A value that only has a new number is no change, and another operand is one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from toyforge.explore.alignment import common_items
from toyforge.explore.dumps import Line, Listing
from toyforge.explore.values import Value, values_by_line, without_names

Mark = Literal[" ", "+", "-", "~"]
"""Kept, added, removed, or kept with other operands."""


def marked_lines(before: Listing, after: Listing) -> Iterator[tuple[Mark, Line]]:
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
    """Pair the lines that differ only in names: first those with one location, then others in the gaps."""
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
