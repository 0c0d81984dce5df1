"""Tasks that run a project's tests."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base.errors import BuildError, ToyforgeError, UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.command_line import after_dashes, user_path
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.development import require_checkout
from toyforge.tasks.projects import project_here, variant_of
from toyforge.tasks.render import print_diff, print_table, styled
from toyforge.tasks.results import print_details, run_and_conclude

if TYPE_CHECKING:
    from toyforge.project.model import Project
    from toyforge.project.testing.results import TestRun
    from toyforge.project.testing.selection import Selection

_ERRORS_SHOWN = 20


@task(
    path="Only the tests in this file or folder, such as toy/test for Toy's lit suite. May be repeated.",
    select="Only tests whose names match: a regular expression as in Python, or for toyforge's own tests as pytest -k.",
    all_="In a checkout of toyforge: also run its slow tests.",
    update="Mend the CHECK lines of the tests that fail, from their real output, and show the diff.",
    rest="More arguments for lit, ctest, gtest or pytest.",
)
def test(
    _: Context,
    path: list[str] | None = None,
    select: str | None = None,
    junit: str | None = None,
    debug: bool = False,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
    all_: bool = False,
    sanitize: str | None = None,
    coverage: bool = False,
    update: bool = False,
) -> None:
    """Build the project here and run its tests; in a checkout of toyforge, run toyforge's own."""
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.project.testing.junit import remove_earlier
    from toyforge.project.testing.selection import Selection

    report, paths = user_path(junit), [absolute(each) for each in path or ()]
    if report:
        remove_earlier(report)
    project = project_here(
        variant=variant_of(debug, sanitize, coverage), strict=True, toolchain=toolchain, container=container, jobs=jobs
    )
    if project.has_tests_at(paths):
        if all_:
            raise UsageError("--all is for toyforge's own tests", "Without it, all of a project's tests run.")
        selection = Selection(paths, select, after_dashes())
        return with_fitting_llvm(
            project, lambda chosen: run_and_conclude(chosen, partial(_run, chosen, selection, update), report)
        )

    root = project.workspace.root
    require_checkout(root, "this folder is no MLIR project, so `test` would run toyforge's own tests")
    from toyforge.development import checks

    if debug or toolchain or container or jobs or sanitize or coverage or update:
        remedy = "Add `--path toy/test` for Toy's. For toyforge's own tests, TOYFORGE_TOOLCHAIN chooses the toolchain."
        raise UsageError("these options are for the tests of a project, and of toy/test", remedy)
    words = [f"--junitxml={report}", *after_dashes()] if report else after_dashes()
    return finish(checks.run_tests(root, paths, select, all_, words) != 0)


def _run(project: "Project", selection: "Selection", update: bool) -> "TestRun":
    if not update:
        return project.run_tests(selection)
    from toyforge.project.testing.update import update_tests

    return update_tests(project, selection, print_diff)


@task(toolchain="A name or a prefix. May be repeated; by default the pinned and the installed ones.")
def matrix(_: Context, toolchain: list[str] | None = None, chapter: str | None = None, container: bool = False) -> None:
    """Run the project's tests, or Toy's examples, on several toolchains."""
    from toyforge.project.matrix import test_on_each_toolchain

    project = project_here(chapter, strict=True, container=container)
    rows, all_passed = [], True
    for label, outcome in list(test_on_each_toolchain(project, toolchain or ())):
        if isinstance(outcome, ToyforgeError):
            has_passed, result = False, outcome.cause
            if isinstance(outcome, BuildError) and outcome.first_errors:
                result += f": {_print_errors(label, outcome)}"
        else:
            has_passed, result = outcome.has_passed, outcome.tally
            if outcome.failures or outcome.left_out:
                print(f"{label}:")
                print_details(outcome)
        rows.append((styled(label, ""), styled(result, "green" if has_passed else "red")))
        all_passed &= has_passed
    print_table(("toolchain", "result"), rows)
    finish(not all_passed)


def _print_errors(toolchain: str, failure: BuildError) -> str:
    """List one example of each kind of error, the most frequent first, and return a summary."""
    counts = Counter(error.message for error in failure.first_errors)
    places = {error.message: error.place for error in reversed(failure.first_errors)}
    print(f"{toolchain}:")
    for message, count in counts.most_common(_ERRORS_SHOWN):
        print(f"  {count:3} x {message}" + (f"\n        {places[message]}" if places[message] else ""))
    print(f"  and {len(counts) - _ERRORS_SHOWN} more\n" if len(counts) > _ERRORS_SHOWN else "")
    return f"{_counted(len(counts), 'distinct error')} in {_counted(counts.total(), 'step')}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
