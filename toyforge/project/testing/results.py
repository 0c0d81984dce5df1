"""The results of tests, whichever program ran them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from toyforge.project.testing.captures import CapturedTest


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    outcome: Outcome
    reason: str = ""
    """Why it failed or was skipped, in a few words, such as lit's TIMEOUT."""
    output: str = ""
    seconds: float = 0
    folder: str = ""
    """Where it is within its suite."""
    file: Path | None = None
    repeat: str = ""
    """The command that shows the output again."""

    def __str__(self) -> str:
        return f"{self.suite} :: {self.folder}/{self.name}" if self.folder else f"{self.suite} :: {self.name}"


@dataclass(frozen=True)
class TestRun:
    """The summary, the JUnit file and the exit status all come from this."""

    cases: Sequence[Case]
    left_out: Sequence[tuple[str, str]] = ()
    """The cause and the name of each test or target that was kept from running."""
    is_silent: bool = False
    """Whether the runner has printed nothing, so that the output of its failures is yet to be shown."""
    captured: Sequence[CapturedTest] = ()

    def having(self, outcome: Outcome) -> list[Case]:
        return [case for case in self.cases if case.outcome is outcome]

    @property
    def failures(self) -> list[Case]:
        return self.having(Outcome.FAILED)

    @property
    def has_run_any(self) -> bool:
        return any(case.outcome is not Outcome.SKIPPED for case in self.cases)

    @property
    def has_passed(self) -> bool:
        return self.has_run_any and not self.failures

    @property
    def tally(self) -> str:
        passed, failed, skipped = (len(self.having(outcome)) for outcome in Outcome)
        return f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")


def counted_once(command: Case, inner: Sequence[Case] | None) -> list[Case]:
    """Return the tests that a command has run in its place. `inner` is None if it started no runner that reports.

    A failure counts whether the command hides it, or only the command shows it.
    """
    if inner is None:
        return [command]
    is_unexplained = command.outcome is Outcome.FAILED and not TestRun(inner).failures
    return [*inner, command] if is_unexplained else list(inner)


def together(*reports: Sequence[Case] | None) -> list[Case] | None:
    """Join what several runners have reported. None stands for a runner that was not started."""
    started = [report for report in reports if report is not None]
    return [case for report in started for case in report] if started else None


def from_status(suite: str, name: str, status: int, seconds: float = 0) -> Case:
    if status:
        return Case(suite, name, Outcome.FAILED, f"it ended with status {status}", seconds=seconds)
    return Case(suite, name, Outcome.PASSED, seconds=seconds)
