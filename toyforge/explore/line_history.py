"""What became of each source line: where its IR stands in each step, and which step removed the last of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from toyforge.explore.diff import Mark
from toyforge.explore.listing import Listing, Span, closes_region, constant_of, label_of, loops, operation_of
from toyforge.explore.trace import AST, LLVM_IR, OUTPUT, Step

# Ranks, by how much an operation shows of what its source line does.
# Rows that are all filler count as a place only if the source line has no other.
_FILLER, _SET_UP, _ACCESS, _COMPUTATION = range(4)
_FILLER_OPERATION = re.compile(r"constant|poison|undef|zero|(insert|extract)value|unrealized_conversion_cast|br|yield")
_SET_UP_OPERATION = re.compile(
    r"(de)?alloca?|empty|addressof|getelementptr|ptrtoint|inttoptr|\w*cast|subview|dim|apply|phi|icmp|cmpi|cond_br|ret(urn)?"
)
_ADDRESS_ARITHMETIC = re.compile(r"(add|sub|mul|shl|or|and|[us]rem)i?")


@dataclass(frozen=True)
class Place:
    """Rows of a diff that came from one source line, and that a reader looks at together."""

    first: int
    last: int
    work: int
    """The row to bring into view if not all fit."""
    is_main: bool
    """Whether this place, of all that the source line has, does its main work."""


@dataclass(frozen=True)
class Ending:
    """The step in which a source line loses the last of its IR."""

    step: int
    cause: str
    """The pass that did it."""
    last_step: int | None = None
    """Where to see the IR, if `step` has no diff that shows it."""
    heir: int | None = None
    """If the IR is still there: the source line that it now counts as."""


def places_in_diff(step: Step, marks: Sequence[Mark]) -> dict[int, list[Place]]:
    """Return each source line's places in the step's diff, whose rows have these `marks`.

    A line that has no IR after the step gets the places of its removed IR.
    """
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


def endings(steps: Sequence[Step]) -> dict[int, Ending]:
    """Return the endings by source line. A line whose IR is there to the end has none."""
    outermost = [
        index
        for index, step in enumerate(steps)
        if step.inside is None and step.title not in (AST, OUTPUT) and not (step.is_idle or step.has_failed)
    ]
    found: dict[int, Ending] = {}
    for previous, index in pairwise(outermost):
        step, remaining = steps[index], _source_lines(steps[index].listing)
        lost = _source_lines(step.before or steps[previous].listing) - remaining
        found = {number: ending for number, ending in found.items() if number not in remaining}
        if step.title == LLVM_IR:
            found |= _endings_in_llvm(steps, index, previous, lost)
        else:
            found |= _endings_in_pass(steps, index, lost)
    return found


def _endings_in_pass(steps: Sequence[Step], index: int, lost: set[int]) -> dict[int, Ending]:
    """If the IR was removed by a pass that this step ran, that inner pass is named."""
    step = steps[index]
    cause = step.title if step.inside is None else f"{step.title}, inside {steps[step.inside].title}"
    found = dict.fromkeys(lost, Ending(index, cause))
    for inner_index, inner in enumerate(steps):
        if lost and inner.inside == index and inner.before:
            lost_inside = _source_lines(inner.before) - _source_lines(inner.listing)
            found |= _endings_in_pass(steps, inner_index, lost & lost_inside)
    return found


def _endings_in_llvm(steps: Sequence[Step], index: int, previous: int, lost: set[int]) -> dict[int, Ending]:
    """LLVM IR has no constants of its own, and gives inlined code only the line in the callee."""
    remaining = _source_lines(steps[index].listing)
    instructions = [line for line in steps[previous].listing if not (constant_of(line.text) or label_of(line.text))]
    found = {}
    for number in lost:
        owners = [line.origins[0] for line in instructions if number in line.origins]
        heir = next((owner for owner in owners if owner in remaining), None)
        is_folded = steps[index].is_optimized and owners and not heir
        found[number] = Ending(index, "LLVM's optimizer" if is_folded else "the translation to LLVM IR", previous, heir)
    return found


def _source_lines(listing: Listing) -> set[int]:
    return {number for line in listing for number in line.origins}
