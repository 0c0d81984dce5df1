"""Infers source lines for IR that has no location.

MLIR gives none to the body of a named `linalg` operation, and takes it from each constant that it moves or merges.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from toyforge.explore.diff import matching_lines
from toyforge.explore.listing import (
    Line,
    Listing,
    closes_region,
    constant_of,
    holders,
    is_function_or_module,
    label_of,
    operation_of,
    values_by_line,
    without_names,
)

_Origins = dict[int, tuple[int, ...]]
"""Source lines, by the index of a line of IR."""


def with_inferred_origins(listing: Listing, earlier: Listing) -> Listing:
    """Give source lines to the operations that lack them. `earlier` is the completed listing from before the pass."""
    unknown = _unlocated(listing)
    constants = [index for index in unknown if constant_of(listing[index].text)]
    others = [index for index in unknown if not constant_of(listing[index].text)]
    found = _from_earlier_operations(listing, others, earlier) | _from_earlier_constants(listing, constants, earlier)
    listing = _with_origins(listing, found)
    listing = _with_origins(listing, _from_surroundings(listing, [index for index in unknown if not found.get(index)]))
    braces = {
        index: listing[holder].origins
        for index, holder in enumerate(holders(listing))
        if holder is not None and closes_region(listing[index].text)
    }
    return with_label_origins(_with_origins(listing, braces))


def with_label_origins(listing: Listing) -> Listing:
    """Give each block's label and phis the source lines of the block's first operation."""
    found: _Origins = {}
    following: tuple[int, ...] = ()
    for index, line in reversed(list(enumerate(listing))):
        if not line.origins and (label_of(line.text) or " = phi " in line.text):
            found[index] = following
        else:
            following = line.origins
    return _with_origins(listing, found)


def _unlocated(listing: Listing) -> list[int]:
    """Return the operations whose own location is unknown. One that was inlined may still have that of the call."""
    return [
        index
        for index, line in enumerate(listing)
        if ("callsite(unknown" in line.location or (line.location and not re.search(r'":\d+:\d', line.location)))
        and not (label_of(line.text) or closes_region(line.text))
    ]


def _from_earlier_operations(listing: Listing, wanted: list[int], earlier: Listing) -> _Origins:
    """An operation that the pass kept, or converted one for one, keeps its source lines."""
    if not any(listing[index].text.startswith(" ") for index in wanted):
        return {}  # The outermost module seldom has a location, and is not worth an alignment.
    old, new = (tuple(Line(line.text.strip(), location=line.location) for line in each) for each in (earlier, listing))
    successors = matching_lines(old, new)
    predecessors = {after: before for before, after in successors.items()}
    # A conversion puts one operation in the place of each, as `llvm.fmul` for `arith.mulf`.
    gone = [index for index in _unlocated(earlier) if index not in successors and not constant_of(earlier[index].text)]
    made = [index for index in wanted if index not in predecessors]
    if len(gone) == len(made):
        predecessors.update(zip(made, gone, strict=True))
    return {index: earlier[predecessors[index]].origins for index in wanted if index in predecessors}


def _from_earlier_constants(listing: Listing, wanted: list[int], earlier: Listing) -> _Origins:
    """A constant gets the source lines of all the equal constants that its function had."""
    if not wanted:
        return {}
    by_value = defaultdict(list)
    for line, function in zip(earlier, _functions(earlier), strict=True):
        if value := constant_of(line.text):
            by_value[value].append((line, function, _shape(line)))
    # A constant that others share must not keep a line alive whose work has gone.
    finished = _working_lines(earlier) - _working_lines(listing)

    @functools.cache
    def origins_of(shape: str, home: str, was_inlined: bool) -> tuple[int, ...]:
        equal = by_value[constant_of(shape) or ""]
        alike = [line for line, function, other in equal if other == shape and (function == home or was_inlined)]
        near = (line for line, function, _ in equal if function == home)
        converted = (line for line in near if operation_of(line.text) != operation_of(shape))
        return tuple(number for number in _union(alike or converted) if number not in finished)

    homes = _functions(listing)
    return {
        index: origins_of(_shape(listing[index]), homes[index], "callsite(" in listing[index].location)
        for index in wanted
    }


def _from_surroundings(listing: Listing, wanted: list[int]) -> _Origins:
    """An operation gets the source lines of the one around it and of its users, or else those of its function."""
    if not any(listing[index].text.startswith(" ") for index in wanted):
        return {}
    users = defaultdict(list)
    for index, values in enumerate(values_by_line(listing)):
        for value in values:
            if value.line != index and not label_of(listing[index].text):
                users[value.line].append(index)
    lines, held_by = list(listing), holders(listing)
    for index in wanted:
        if (holder := held_by[index]) is not None and not is_function_or_module(lines[holder].text):
            lines[index] = replace(lines[index], origins=_union([lines[index], lines[holder]]))
    for index in reversed(wanted):
        lines[index] = replace(lines[index], origins=_union(lines[each] for each in [index, *users[index]]))
    for index in wanted:
        if (holder := held_by[index]) is not None and not lines[index].origins:
            lines[index] = replace(lines[index], origins=lines[holder].origins)
    return {index: lines[index].origins for index in wanted}


def _functions(listing: Listing) -> list[str]:
    """For each line, return the name of the function that it lies in."""
    names: list[str] = []
    for holder in holders(listing):
        names.append("" if holder is None else _name_of(listing[holder].text) or names[holder])
    return names


@functools.lru_cache(maxsize=64)
def _name_of(opening: str) -> str | None:
    name = re.search(r'@[^( ]+|sym_name = "[^"]*"', opening)
    return name[0] if name and is_function_or_module(opening) else None


def _working_lines(listing: Listing) -> set[int]:
    return set(_union(line for line in listing if not (constant_of(line.text) or label_of(line.text))))


def _shape(line: Line) -> str:
    return without_names(line.text.strip())


def _union(lines: Iterable[Line]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(number for line in lines for number in line.origins))


def _with_origins(listing: Listing, found: _Origins) -> Listing:
    lines = list(listing)
    for index, origins in found.items():
        lines[index] = replace(lines[index], origins=tuple(dict.fromkeys(origins + lines[index].origins)))
    return tuple(lines)
