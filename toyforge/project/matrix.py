"""The same work on several toolchains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.workspace import Workspace
from toyforge.project.cmake_project import CMakeProject
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.run import run_tests
from toyforge.project.testing.selection import Selection
from toyforge.project.toolchains import ensure_toolchain, require_known, usual_choices

T = TypeVar("T")


def test_on_each_toolchain(
    project: CMakeProject, choices: Sequence[str]
) -> Iterator[tuple[str, TestRun | ToyforgeError]]:
    """Build as much as can be built, so that a failure shows all that a version would cost."""

    def test(workspace: Workspace) -> TestRun:
        return run_tests(replace(project, workspace=workspace), Selection(), keep_going=True)

    return on_each_toolchain(project.workspace, choices, test)


def on_each_toolchain(
    workspace: Workspace, choices: Sequence[str], work: Callable[[Workspace], T]
) -> Iterator[tuple[str, T | ToyforgeError]]:
    """Yield each toolchain's description and the outcome."""
    choices = choices or usual_choices(workspace)
    # A misspelt name should not come to light only after minutes of building.
    for choice in choices:
        require_known(workspace, choice)
    for choice in choices:
        chosen, label = workspace.with_settings(toolchain=choice), choice
        try:
            label = str(ensure_toolchain(chosen))
            yield label, work(chosen)
        except ToyforgeError as error:
            console.report(error)
            yield label, error
