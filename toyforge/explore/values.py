"""Finds the line that defines each value and block of a listing."""

import re
from dataclasses import dataclass

from toyforge.explore.dumps import STRING, Listing

_STRING_OR_NAME = re.compile(rf"{STRING}|([%^][\w$.-]+)")
_DEFINED_AT_START = re.compile(r"\s*(?:\^[^/]*|%[^=\"]*=)")


@dataclass(eq=False)
class Value:
    """A value or block, known by the line that defines it and its position among that line's names."""

    name: str
    line: int
    position: int


def without_names(text: str) -> str:
    return _STRING_OR_NAME.sub(lambda token: token[0][0] if token[1] else token[0], text)


def values_by_line(listing: Listing) -> list[list[Value]]:
    """Resolve each name. Regions use the same names again, and only the indentation tells where one ends."""
    regions: list[tuple[int, dict[str, Value]]] = [(0, {})]
    resolved = []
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
        values: list[Value] = []
        for token in (token for token in _STRING_OR_NAME.finditer(text) if token[1]):
            name, is_definition = token[1], bool(defined and token.start() < defined.end())
            # A branch names a block before its label does. Other new names are the arguments of the line's region.
            home = around if is_definition or name.startswith("^") else regions[-1][1]
            visible = [home] if name.startswith("^") or is_definition else [names for _, names in reversed(regions)]
            value = next((names[name] for names in visible if name in names), None)
            if value is None:
                value = home[name] = Value(name, index, len(values))
            elif is_definition:
                value.line, value.position = index, len(values)
            values.append(value)
        resolved.append(values)
    return resolved
