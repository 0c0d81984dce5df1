"""Compares two listings of IR. A value that only has a new number is no change, and another operand is one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from toyforge.project.explore.alignment import common_items
from toyforge.project.explore.dumps import STRING, Line, Listing

Mark = Literal[" ", "+", "-", "~"]
"""Kept, added, removed, or kept with other operands."""

_STRING_OR_NAME = re.compile(rf"{STRING}|([%^][\w$.-]+)")
_DEFINED_AT_START = re.compile(r"\s*(?:\^[^/]*|%[^=\"]*=)")


@dataclass(eq=False)
class _Value:
    """A value or block, known by the line that defines it and its position among that line's names."""

    name: str
    line: int
    position: int


def marked_lines(before: Listing, after: Listing) -> Iterator[tuple[Mark, Line]]:
    successors = _matching_lines(before, after)
    matched = set(successors.values())
    old_values, new_values = _values_by_line(before), _values_by_line(after)
    moved_from: dict[_Value, _Value] = {}

    def is_same(old: _Value, new: _Value) -> bool:
        if old.line in successors or new.line in matched:
            return (successors.get(old.line), old.position) == (new.line, new.position)
        # A definition that was moved, as constants are, shows as removed and added. Its users have not changed.
        if _without_names(before[old.line].text.strip()) == _without_names(after[new.line].text.strip()):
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


def _matching_lines(before: Listing, after: Listing) -> dict[int, int]:
    """Pair the lines that differ only in names: first those with one location, then others in the gaps."""
    old, new = ([_without_names(line.text) for line in listing] for listing in (before, after))
    anchors = common_items(
        [(text, line.location) for text, line in zip(old, before, strict=True)],
        [(text, line.location) for text, line in zip(new, after, strict=True)],
    )
    successors = dict(anchors)
    old_start = new_start = 0
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        for old_offset, new_offset in common_items(old[old_start:old_end], new[new_start:new_end]):
            successors[old_start + old_offset] = new_start + new_offset
        old_start, new_start = old_end + 1, new_end + 1
    return successors


def _without_names(text: str) -> str:
    return _STRING_OR_NAME.sub(lambda token: token[0][0] if token[1] else token[0], text)


def _values_by_line(listing: Listing) -> list[list[_Value]]:
    """Resolve each name. Regions use the same names again, and only the indentation tells where one ends."""
    regions: list[tuple[int, dict[str, _Value]]] = [(0, {})]
    values_by_line = []
    for index, line in enumerate(listing):
        text = line.text.lstrip()
        # A block's label stands further left than its operations.
        indent = len(line.text) - len(text) + (2 if text.startswith("^") else 0)
        while text and regions[-1][0] > indent:
            regions.pop()
        around = regions[-1][1]
        if text.endswith("{"):
            regions.append((indent + 1, {}))
        defined = _DEFINED_AT_START.match(text)
        values: list[_Value] = []
        for token in (token for token in _STRING_OR_NAME.finditer(text) if token[1]):
            name, is_definition = token[1], bool(defined and token.start() < defined.end())
            # A branch names a block before its label does. Other new names are the arguments of the line's region.
            home = around if is_definition or name.startswith("^") else regions[-1][1]
            visible = [home] if name.startswith("^") or is_definition else [names for _, names in reversed(regions)]
            value = next((names[name] for names in visible if name in names), None)
            if value is None:
                value = home[name] = _Value(name, index, len(values))
            elif is_definition:
                value.line, value.position = index, len(values)
            values.append(value)
        values_by_line.append(values)
    return values_by_line
