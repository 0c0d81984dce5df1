"""Keeps an edit from weakening a CHECK-NOT. That holds between its neighbours, so moving one could let its text by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from toyforge.check_lines.directives import Directive, Unmendable
from toyforge.check_lines.patterns import Bindings, Output, literal_words


@dataclass(frozen=True)
class Step:
    """What becomes of one directive."""

    directive: Directive
    written: tuple[Directive, ...]
    span: tuple[int, int] | None
    """What those match."""
    bindings: Bindings = field(default_factory=dict)
    """For a CHECK-NOT: the variables that it sees."""

    @property
    def is_kept(self) -> bool:
        return self.written == (self.directive,)


def require_prohibitions(output: Output, steps: Sequence[Step]) -> None:
    """Hold each CHECK-NOT against all that lies between the nearest checks that have stayed as they were."""
    anchors = [(index, step.span) for index, step in enumerate(steps) if step.is_kept and step.span]
    ends = [(-1, (0, 0)), *anchors, (len(steps), (len(output.text), len(output.text)))]
    for (first, _), (last, after) in pairwise(ends):
        between = steps[first + 1 : last]
        edited = [step for step in between if not step.is_kept]
        # Checks of a CHECK-DAG group match in any order.
        start = max(span[1] for index, span in ends if index <= first)
        for step in (step for step in between if edited and step.directive.kind == "NOT"):
            forbidden = step.directive
            _require_absent(output, forbidden.pattern, forbidden.is_literal, step.bindings, (start, after[0]), edited)
        for pattern in output.options.always_forbidden:
            for span in (step.span for step in edited if step.span):
                _require_absent(output, pattern, False, {}, span, edited)


def _require_absent(
    output: Output, pattern: str, is_literal: bool, bindings: Bindings, span: tuple[int, int], edited: Sequence[Step]
) -> None:
    # A check may itself have asked for that text, as in `CHECK: add` before `CHECK-NOT: add`.
    words, (start, stop) = literal_words(pattern), span
    asked = [step.span for step in edited if step.span and words and words <= literal_words(step.directive.pattern)]
    while (match := output.find(pattern, is_literal, bindings, start, stop, "(?:{})")) and match.end > start:
        if not any(begin <= match.start < end for begin, end in asked):
            raise Unmendable(f"the output has `{output.text[match.start : match.end]}`, which a CHECK-NOT forbids")
        start = match.end
