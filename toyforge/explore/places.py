"""Groups the IR of each source line into the places that a reader goes to, and finds the work in each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from toyforge.explore.dumps import Listing
from toyforge.explore.structure import Span, closes_region, label_of, loops, operation_of
from toyforge.explore.trace import Mark, Step

# How much a line says about what its source line does. Filler alone is no place, unless the line has no other.
_FILLER, _SET_UP, _ACCESS, _COMPUTATION = range(4)
_FILLER_OPERATION = re.compile(r"constant|poison|undef|zero|(insert|extract)value|unrealized_conversion_cast|br|yield")
_SET_UP_OPERATION = re.compile(
    r"(de)?alloca?|empty|addressof|getelementptr|ptrtoint|inttoptr|\w*cast|subview|dim|apply|phi|icmp|cmpi|cond_br|ret(urn)?"
)
_ADDRESS_ARITHMETIC = re.compile(r"(add|sub|mul|shl|or|and|[us]rem)i?")


@dataclass(frozen=True)
class Place:
    first: int
    last: int
    work: int
    """The row to bring into view if not all fit."""
    is_main: bool
    """Of the line's places, this one has its main work."""


def places_in_diff(step: Step, marks: Sequence[Mark]) -> dict[int, list[Place]]:
    """Return each source line's places among the rows with these `marks`. Without IR, it has those from before."""
    new = _places(step.listing, [row for row, mark in enumerate(marks) if mark != "-"])
    if not step.before or all(number in new for line in step.before for number in line.origins):
        return new
    return _places(step.before, [row for row, mark in enumerate(marks) if mark != "+"]) | new


def _places(listing: Listing, rows: Sequence[int]) -> dict[int, list[Place]]:
    around = loops(listing)
    ranks = [_rank(line.text) for line in listing]

    def weight(index: int) -> tuple[bool, int, int]:
        return ranks[index] > _SET_UP, len(around[index]), ranks[index]

    places = {}
    for number, series in _series(listing, around).items():
        telling = [each for each in series if any(ranks[index] > _FILLER for index in each)] or series
        works = [max(each, key=weight) for each in telling]
        main = max(works, key=weight)
        places[number] = [
            Place(rows[each[0]], rows[each[-1]], rows[work], work == main)
            for each, work in zip(telling, works, strict=True)
        ]
    return places


def _series(listing: Listing, around: list[list[Span]]) -> dict[int, list[list[int]]]:
    """Split the IR of each source line wherever that of another comes between, except inside a loop."""
    located = list(accumulate(bool(line.origins) and not label_of(line.text) for line in listing))

    def belong_together(above: int, below: int, number: int) -> bool:
        if located[below - 1] == located[above] or (around[below] and around[below][:1] == around[above][:1]):
            return True
        return any(loop.first <= above and number in listing[loop.last].origins for loop in around[below])

    series: dict[int, list[list[int]]] = defaultdict(list)
    for index, line in enumerate(listing):
        for number in line.origins:
            if series[number] and belong_together(series[number][-1][-1], index, number):
                series[number][-1].append(index)
            else:
                series[number].append([index])
    return series


def _rank(text: str) -> int:
    name = operation_of(text).rpartition(".")[2]
    if label_of(text) or closes_region(text) or _FILLER_OPERATION.fullmatch(name):
        return _FILLER
    if text.endswith("{") or _SET_UP_OPERATION.fullmatch(name) or re.search(r"@(malloc|free)\(", text):
        return _SET_UP
    if _ADDRESS_ARITHMETIC.fullmatch(name) and re.search(r" (index|i64)\b", text):
        return _SET_UP
    return _ACCESS if name in ("load", "store") else _COMPUTATION
