"""Runs one test on a submission's programs, in a sandbox of its own."""

from dataclasses import dataclass
from pathlib import Path

from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.tutorial.grading.judge.places import PROGRAMS
from toyforge.tutorial.grading.suite import WRITABLE, Suite, lit_command

PASSED, FAILED = "passed", "failed"


@dataclass(frozen=True)
class Verdict:
    result: str
    """PASSED, FAILED, or the limit that the test broke."""
    output: str


def judge(sandboxes: Sandboxes, limits: Limits, suite: Suite, test: str, programs: Path) -> Verdict:
    """The verdict is lit's exit status. lit runs as the sandbox's root, and the programs never do."""
    with sandboxes.open(limits, {**suite.inputs, PROGRAMS: programs}, WRITABLE) as sandbox:
        outcome = sandbox.run(lit_command(test, "--verbose"))
    return Verdict(PASSED if outcome.has_succeeded else outcome.breach or FAILED, outcome.output)
