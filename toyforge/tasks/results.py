"""How a run of tests ends: in a summary, a JUnit file and an exit status."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base.errors import ToyforgeError
from toyforge.tasks.declaration import finish
from toyforge.tasks.render import print_diff, print_table, styled

if TYPE_CHECKING:
    from toyforge.project.coverage.report import Coverage
    from toyforge.project.model import Project
    from toyforge.project.testing.results import Case, TestRun

_NAMES_SHOWN = 20


def run_and_conclude(
    project: "Project",
    run_tests: Callable[[], "TestRun"],
    report: Path | None,
    print_overview: Callable[[], None] | None = None,
) -> None:
    """Also say what to do about a crash, and what a coverage build's tests have reached."""
    from toyforge.project import crashes

    if project.variant.coverage:
        from toyforge.project.coverage.report import measure, prepare

        prepare(project)
        run = run_tests()
        _print_coverage(measure(project))
    else:
        run = run_tests()
    crashes.advise_on_tests(project, (case.output for case in run.failures))
    conclude(run, report, print_overview)


def _print_coverage(coverage: "Coverage") -> None:
    print_table(("file", "lines", "functions"), ([styled(cell, "") for cell in row] for row in coverage.rows()))
    for kind, names in (("Operations", coverage.unreached_operations), ("Passes", coverage.unreached_passes)):
        print(f"{kind} that no test reaches: {', '.join(names) or 'none'}")
    print(f"The report is {coverage.page}, with lcov.info beside it")


def conclude(run: "TestRun", report: Path | None, print_overview: Callable[[], None] | None = None) -> None:
    from toyforge.project.testing import junit

    if report:
        junit.write(report, run)
    print_summary(run, print_overview)
    if not run.has_run_any:
        raise ToyforgeError("no test has run")
    finish(not run.has_passed)


def print_summary(run: "TestRun", print_overview: Callable[[], None] | None = None) -> None:
    print_details(run)
    if print_overview:
        print_overview()
    print(run.tally, flush=True)


def print_details(run: "TestRun") -> None:
    """Name the tests that failed, and those that were left out."""
    if run.is_silent:
        _print_in_full(run.failures)
    by_cause: dict[str, list[str]] = {}
    for cause, name in run.left_out:
        by_cause.setdefault(cause, []).append(name)
    lines = [] if run.is_silent else [f"FAILED {case} ({case.reason})" for case in run.failures]
    for cause, names in by_cause.items():
        more = f", and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        lines.append(f"Left out by {cause}: {', '.join(names[:_NAMES_SHOWN])}{more}")
    for line in lines:
        # The name of a file need not be text.
        print(line.encode(errors="replace").decode())


def _print_in_full(failures: Sequence["Case"]) -> None:
    """One fault often fails several tests in the same way, and is shown once."""
    by_output: dict[str, list[Case]] = {}
    for case in failures:
        by_output.setdefault(case.output, []).append(case)
    for output, alike in by_output.items():
        print(*(f"FAILED {case.name}" for case in alike), sep="\n")
        print_diff(output)
        print(f"Repeat with: {alike[0].repeat}\n")
