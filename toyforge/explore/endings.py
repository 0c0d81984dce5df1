"""Finds the step in which each source line loses the last of its IR."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from toyforge.explore.dumps import Listing
from toyforge.explore.structure import constant_of, label_of
from toyforge.explore.trace import AST, LLVM_IR, OUTPUT, Step


@dataclass(frozen=True)
class Ending:
    step: int
    cause: str
    """The pass that did it."""
    last_step: int | None = None
    """Where to see the IR, if `step` has no diff that shows it."""
    heir: int | None = None
    """If the IR is still there: the source line that it now counts as."""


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
        lost = _source_lines(steps[previous].listing) - remaining
        found = {number: ending for number, ending in found.items() if number not in remaining}
        found |= _in_llvm(steps, index, previous, lost) if step.title == LLVM_IR else _in_pass(steps, index, lost)
    return found


def _in_pass(steps: Sequence[Step], index: int, lost: set[int]) -> dict[int, Ending]:
    """Where a pass had another one do it, the inner one is named."""
    step = steps[index]
    cause = step.title if step.inside is None else f"{step.title}, inside {steps[step.inside].title}"
    found = dict.fromkeys(lost, Ending(index, cause))
    for inner_index, inner in enumerate(steps):
        if lost and inner.inside == index and inner.before:
            found |= _in_pass(steps, inner_index, lost & _source_lines(inner.before) - _source_lines(inner.listing))
    return found


def _in_llvm(steps: Sequence[Step], index: int, previous: int, lost: set[int]) -> dict[int, Ending]:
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
