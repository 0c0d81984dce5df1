"""Shows a trace in the terminal, as a diff for each pass."""

from collections.abc import Iterator

from toyforge.explore.trace import AST, LLVM_IR, PassTrace, Step

_CONTEXT_LINES = 2


def diff_lines(trace: PassTrace) -> Iterator[str]:
    # The AST and LLVM IR are long and are not the work of a pass, so only the page shows them.
    steps = [step for step in trace.steps if step.title not in (AST, LLVM_IR)] or list(trace.steps)
    for step in steps:
        rows = [] if step.is_idle else list(step.marked())
        is_changed = any(mark != " " for mark, _ in rows)
        inside = "" if step.inside is None else f", inside {trace.steps[step.inside].title}"
        yield f"@@ {step.title}{inside}{_outcome(step, is_changed)} @@"
        was_shown = is_changed
        for index, (mark, line) in enumerate(rows):
            nearby = rows[max(index - _CONTEXT_LINES, 0) : index + _CONTEXT_LINES + 1]
            is_shown = step.before is None or any(each != " " for each, _ in nearby)
            if is_shown or was_shown:
                note = f"  // {line.note}" if line.note else ""
                yield mark + line.text + note if is_shown else " ..."
            was_shown = is_shown


def _outcome(step: Step, is_changed: bool) -> str:
    if step.has_failed:
        return ": failed"
    if step.is_idle:
        return ": no change"
    return "" if is_changed or step.before is None else ": only locations changed"
