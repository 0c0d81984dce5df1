"""Mends a file that several RUN lines check, each with its own output and perhaps with shared prefixes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from toyforge.check_lines.directives import Options, Unmendable, directives_in, lines_of
from toyforge.check_lines.mending import mended


@dataclass(frozen=True)
class RunLine:
    options: Options
    output: str
    holds: Callable[[str], bool]
    """Asks FileCheck about a text of the file."""


def mended_for_all(text: str, runs: Sequence[RunLine]) -> str:
    """Once one of them holds, the others must leave the checks of its prefixes alone."""
    original, users = text, Counter(prefix for run in runs for prefix in run.options.prefixes)
    failing = [run for run in runs if not run.holds(text)]
    frozen = {prefix for run in runs if run not in failing for prefix in run.options.prefixes}
    for run in failing:
        if not run.holds(text):
            # New checks get the first prefix, which should be this run's own.
            options = replace(run.options, prefixes=tuple(sorted(run.options.prefixes, key=users.__getitem__)))
            text = mended(text, run.output, options, frozen)
        frozen.update(run.options.prefixes)
    for prefix in users:
        sharing = [run for run in runs if prefix in run.options.prefixes]
        if not directives_in(lines_of(text), [prefix]) and not all(run.holds(text) for run in sharing):
            text = _with_a_shared_start(text, original, prefix, sharing)
    if not all(run.holds(text) for run in runs):
        raise Unmendable("no new checks would hold, as when the output has what a CHECK-NOT forbids")
    return text


def _with_a_shared_start(text: str, original: str, prefix: str, runs: Sequence[RunLine]) -> str:
    """FileCheck wants a check for each prefix. This one gets the first of the new checks, if all runs have that."""
    lines = lines_of(text)
    firsts = sorted({directives_in(lines, run.options.prefixes)[0] for run in runs}, key=lambda each: each.line)
    are_new = not any(directives_in(lines_of(original), run.options.prefixes) for run in runs)
    if not are_new or len({(each.kind, each.pattern) for each in firsts}) > 1:
        raise Unmendable(f"the prefix {prefix} has no check. Write any one where it belongs, and that will be mended")
    top, *others = firsts
    lines[top.line] = lines[top.line].replace(top.prefix, prefix, 1)
    dropped = {each.line for each in others}
    return "".join(line for index, line in enumerate(lines) if index not in dropped)
