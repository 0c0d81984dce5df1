"""Which project a task acts on, and how the results of a user's project look."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from toyforge.base import console
from toyforge.base.errors import BuildError, ToyforgeError
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.support import given

if TYPE_CHECKING:
    from toyforge.base.workspace import Workspace
    from toyforge.project.cmake_project import CMakeProject
    from toyforge.project.testing.results import TestRun

_ERRORS_SHOWN = 20


def users_project(means_toy: object, **flags: object) -> "CMakeProject | None":
    """Return the project around the current folder, unless there is none or an option such as --chapter means Toy."""
    from toyforge.base.workspace import open_project

    if means_toy or not (workspace := open_project(**given(flags))):
        return None
    from toyforge.project.cmake_project import CMakeProject

    return CMakeProject(workspace)


def project_to_build(means_toy: object, **flags: object) -> "CMakeProject | None":
    """Do as `users_project` does, for a task whose success would be taken for that of whatever project is here."""
    from toyforge.base.workspace import require_no_other_project

    if not ((project := users_project(means_toy, **flags)) or means_toy):
        require_no_other_project()
    return project


def toy_workspace(**flags: object) -> "Workspace":
    """Open Toy's workspace. Inside another project, say that it is Toy that is meant."""
    from toyforge.base.workspace import find_project, open_workspace

    workspace = open_workspace(**given(flags))
    if project := find_project():
        console.say(f"This acts on the Toy tutorial, not on the project in {project}")
    return workspace


def print_matrix(outcomes: Iterable[tuple[str, "TestRun | ToyforgeError"]]) -> bool:
    """Show each toolchain's result and its distinct first errors. Return whether all passed."""
    rows, all_passed = [], True
    for toolchain, outcome in list(outcomes):
        has_passed = not isinstance(outcome, ToyforgeError) and outcome.has_passed
        if isinstance(outcome, BuildError) and outcome.first_errors:
            result = f"{outcome.cause}: {_print_errors(toolchain, outcome)}"
        else:
            result = outcome.cause if isinstance(outcome, ToyforgeError) else outcome.tally
        rows.append((styled(toolchain, ""), styled(result, "green" if has_passed else "red")))
        all_passed &= has_passed
    print_table(("toolchain", "result"), rows)
    return all_passed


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
