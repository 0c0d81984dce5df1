"""How a run of tests ends: in a summary, a JUnit file and an exit status."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base.errors import ToyforgeError
from toyforge.tasks.support import finish

if TYPE_CHECKING:
    from toyforge.project.testing.results import TestRun

_NAMES_SHOWN = 20


def conclude(run: "TestRun", report: Path | None, names_failures: bool = True) -> None:
    from toyforge.project.testing import junit

    if report:
        junit.write(report, run)
    print_summary(run, names_failures)
    if not run.has_run_any:
        raise ToyforgeError("no test has run")
    finish(not run.has_passed)


def print_summary(run: "TestRun", names_failures: bool = True) -> None:
    by_cause: dict[str, list[str]] = {}
    for cause, name in run.left_out:
        by_cause.setdefault(cause, []).append(name)
    lines = [f"FAILED {case} ({case.reason})" for case in run.failures] if names_failures else []
    for cause, names in by_cause.items():
        more = f", and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        lines.append(f"Left out by {cause}: {', '.join(names[:_NAMES_SHOWN])}{more}")
    # The name of a file need not be text.
    print(*(line.encode(errors="replace").decode() for line in lines), run.tally, sep="\n")
    sys.stdout.flush()
