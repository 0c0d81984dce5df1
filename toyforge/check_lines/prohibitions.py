"""Keeps an edit from weakening a CHECK-NOT. That holds between its neighbours, so moving one could let its text by."""

from collections.abc import Sequence

from toyforge.check_lines.directives import Unmendable
from toyforge.check_lines.patterns import Bindings, Output, literal_words
from toyforge.check_lines.walks import Step

_COST_OF_A_SURE_EDIT = 1.25


def require_prohibitions(output: Output, steps: Sequence[Step]) -> None:
    """No edited neighbour may take in the forbidden text. Beside a doubtful one, it may stand nowhere near."""
    matched = [index for index, step in enumerate(steps) if step.span]
    sure = [index for index in matched if steps[index].cost <= _COST_OF_A_SURE_EDIT]
    edited = [step for step in steps if not step.is_kept]
    for index, step in enumerate(steps if edited else ()):
        if step.directive.kind == "NOT":
            first = max((each for each in sure if each < index), default=-1)
            last = min((each for each in sure if each > index), default=len(steps))
            near = [each for each in steps[max(first, 0) : last + 1] if not each.is_kept]
            spans = [each.span for each in near if each.span]
            if any(each.cost > _COST_OF_A_SURE_EDIT for each in near):
                # The checks of a CHECK-DAG group match in any order.
                start = max((each.span[1] for each in steps[: first + 1] if each.span), default=0)
                spans.append((start, next((each.span[0] for each in steps[last:] if each.span), len(output.text))))
            for span in spans:
                _require_absent(output, step.directive.pattern, step.directive.is_literal, step.bindings, span, near)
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
