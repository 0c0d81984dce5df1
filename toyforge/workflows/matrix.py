"""The examples, on several toolchains."""

from collections.abc import Sequence
from dataclasses import dataclass

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.workspace import Workspace
from toyforge.toolchain import select
from toyforge.toolchain.model import SOURCE_NAMES
from toyforge.toolchain.pins import load_pins
from toyforge.workflows.examples.check import Verdict, check_examples


@dataclass(frozen=True)
class Row:
    toolchain: str
    verdicts: list[Verdict]
    error: str = ""
    """Why there are no verdicts."""


def run_matrix(workspace: Workspace, choices: Sequence[str], chapters: Sequence[int]) -> list[Row]:
    """By default: every pinned prebuilt toolchain, and the source ones that are installed."""
    pins = load_pins(workspace)
    choices = choices or [*pins.prebuilt, *(name for name in SOURCE_NAMES if select.find(workspace, pins, name))]
    # A misspelt name should not come to light only after minutes of building.
    for choice in choices:
        select.find(workspace, pins, choice)
    return [_run(workspace.with_settings(toolchain=choice), choice, chapters) for choice in choices]


def _run(workspace: Workspace, label: str, chapters: Sequence[int]) -> Row:
    try:
        label = str(select.ensure(workspace))
        return Row(label, check_examples(workspace, chapters))
    except ToyforgeError as error:
        console.report(error)
        return Row(label, [], error.cause)
