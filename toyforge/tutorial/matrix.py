"""The examples, on several toolchains."""

from collections.abc import Sequence
from dataclasses import dataclass

from toyforge.base.errors import ToyforgeError
from toyforge.base.workspace import Workspace
from toyforge.project.matrix import on_each_toolchain
from toyforge.tutorial.examples.check import Verdict, check_examples


@dataclass(frozen=True)
class Row:
    toolchain: str
    verdicts: list[Verdict]
    error: str = ""
    """Why there are no verdicts."""


def run_matrix(workspace: Workspace, choices: Sequence[str], chapters: Sequence[int]) -> list[Row]:
    outcomes = on_each_toolchain(workspace, choices, lambda chosen: check_examples(chosen, chapters))
    return [
        Row(label, [], outcome.cause) if isinstance(outcome, ToyforgeError) else Row(label, outcome)
        for label, outcome in outcomes
    ]
