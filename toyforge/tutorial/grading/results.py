"""What one submission got, and how that reads."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

from toyforge.tutorial.grading.judging import PASSED, Verdict

_REASON_LENGTH = 300


@dataclass(frozen=True)
class Grade:
    name: str
    build_output: str
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    """By test. A submission with an obstacle has none."""
    obstacle: str = ""
    """Why no test was run."""

    @property
    def score(self) -> int:
        return sum(verdict.result == PASSED for verdict in self.verdicts.values())

    @property
    def reason(self) -> str:
        """Why points were lost, in one line."""
        tests_by_result: dict[str, list[str]] = {}
        for test, verdict in self.verdicts.items():
            if verdict.result != PASSED:
                tests_by_result.setdefault(verdict.result, []).append(test)
        losses = ". ".join(f"{result}: {', '.join(tests)}" for result, tests in tests_by_result.items())
        return printable(textwrap.shorten(self.obstacle or losses, _REASON_LENGTH, placeholder=" ..."))

    @property
    def feedback(self) -> str:
        """For the student. It holds nothing that was printed where the tests could be read."""
        results = [f"{test}: {verdict.result}" for test, verdict in self.verdicts.items()]
        summary = self.obstacle or f"{self.score} of {len(self.verdicts)} tests passed"
        return _page([f"{self.name}: {summary}", *results, "", self.build_output])

    @property
    def details(self) -> str:
        """For the teacher: lit's output too, which quotes the tests."""
        failures = [
            f"{test}: {each.result}\n{each.output}" for test, each in self.verdicts.items() if each.result != PASSED
        ]
        return _page([self.feedback, *failures])


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal, and bytes that are not UTF-8."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _page(parts: list[str]) -> str:
    return "\n".join(map(printable, "\n".join(parts).expandtabs().rstrip().split("\n"))) + "\n"
