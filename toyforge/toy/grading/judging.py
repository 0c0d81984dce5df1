"""Runs one test on a submission's programs, in a sandbox of its own."""

from dataclasses import dataclass
from pathlib import Path

from toyforge.execution.command import command
from toyforge.execution.sandbox import Limits, Sandboxes
from toyforge.toy.grading.suite import JUDGE, SCRATCH, TESTS, Suite

PASSED, FAILED = "passed", "failed"

_PROGRAMS = Path("/programs")


@dataclass(frozen=True)
class Verdict:
    result: str
    """PASSED, FAILED, or the limit that the test broke."""
    output: str


def judge(sandboxes: Sandboxes, limits: Limits, suite: Suite, test: str, programs: Path) -> Verdict:
    """The verdict is lit's exit status. lit and FileCheck run as the sandbox's root, and the programs never do."""
    with sandboxes.open(limits, {**suite.inputs, _PROGRAMS: programs}, {JUDGE: 0o700, SCRATCH: 0o777}) as sandbox:
        outcome = sandbox.run(command("lit", "--verbose", "--workers=1", TESTS / test, cwd=TESTS))
    return Verdict(PASSED if outcome.has_succeeded else outcome.breach or FAILED, outcome.output)
