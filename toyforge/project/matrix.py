"""The same work on several toolchains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.workspace import Workspace
from toyforge.project.cmake_project import CMakeProject
from toyforge.project.testing import Selection, TestRun, run_tests
from toyforge.toolchain import select
from toyforge.toolchain.model import SOURCE_NAMES
from toyforge.toolchain.pins import load_pins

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
    """Yield each toolchain's description and the outcome. By default: the pinned ones, and installed source builds."""
    pins = load_pins(workspace)
    choices = choices or [*pins.prebuilt, *(name for name in SOURCE_NAMES if select.find(workspace, pins, name))]
    # A misspelt name should not come to light only after minutes of building.
    for choice in choices:
        select.find(workspace, pins, choice)
    for choice in choices:
        chosen, label = workspace.with_settings(toolchain=choice), choice
        try:
            label = str(select.ensure(chosen))
            yield label, work(chosen)
        except ToyforgeError as error:
            console.report(error)
            yield label, error
