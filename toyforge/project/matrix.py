"""A project's tests, on several toolchains."""

from collections.abc import Iterator, Sequence

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.project.model import Project
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.selection import Selection
from toyforge.project.toolchains import ensure_toolchain, require_known, usual_choices


def test_on_each_toolchain(project: Project, choices: Sequence[str]) -> Iterator[tuple[str, TestRun | ToyforgeError]]:
    """Yield each toolchain's description and the outcome.

    As much is built as can be, so that a failure shows all that a version would cost.
    """
    choices = choices or usual_choices(project.workspace)
    # A misspelt name should not come to light only after minutes of building.
    for choice in choices:
        require_known(project.workspace, choice)
    for choice in choices:
        chosen, label = project.with_settings(toolchain=choice), choice
        try:
            label = str(ensure_toolchain(chosen.workspace))
            yield label, chosen.run_tests(Selection(), keep_going=True)
        except ToyforgeError as error:
            console.report(error)
            yield label, error
