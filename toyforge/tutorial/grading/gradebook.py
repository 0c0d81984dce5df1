"""What each submission got, and the CSV file and logs that record it."""

import csv
import hashlib
import io
import os
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of, write_if_changed
from toyforge.project.testing.results import Case, Outcome, TestRun

_LEDGER_NAME = ".toyforge-written-1"
_NOT_RUN = "not run"
_REASON_LENGTH = 300
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TRUTH_OR_DATE = re.compile(rf"(?i)true|false|{_MONTH}[ ./,-]*\d[\d ./,-]*")


@dataclass(frozen=True)
class Grade:
    name: str
    build_output: str
    run: TestRun = field(default_factory=lambda: TestRun(()))
    """A case's reason is the limit that it broke, if any."""
    obstacle: str = ""
    """Why no test was run."""

    @property
    def score(self) -> int:
        return len(self.run.having(Outcome.PASSED))

    @property
    def reason(self) -> str:
        """Why points were lost, in one line."""
        tests_by_result: dict[str, list[str]] = {}
        for case in self.run.failures:
            tests_by_result.setdefault(_result_of(case), []).append(case.name)
        losses = ". ".join(f"{result}: {', '.join(tests)}" for result, tests in tests_by_result.items())
        return printable(textwrap.shorten(self.obstacle or losses, _REASON_LENGTH, placeholder=" ..."))

    @property
    def feedback(self) -> str:
        """For the student. It holds nothing that was printed where the tests could be read."""
        results = [f"{case.name}: {_result_of(case)}" for case in self.run.cases]
        summary = self.obstacle or f"{self.score} of {len(results)} tests passed"
        return _page([f"{self.name}: {summary}", *results, "", self.build_output])

    @property
    def details(self) -> str:
        """For the teacher: lit's output too, which quotes the tests."""
        failures = [f"{case.name}: {_result_of(case)}\n{case.output}" for case in self.run.failures]
        return _page([self.feedback, *failures])


class Gradebook:
    """Replaces only the files that it wrote and that nobody has edited since. A ledger of hashes tells which."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.logs = file.with_name(f"{file.stem}-logs")
        self._ledger = self.logs / _LEDGER_NAME

    def require_writable(self, names: Iterable[str]) -> None:
        """Refuse now what would otherwise stop the run after its builds."""
        for path in (self.file, *(log for name in names for log in self._logs_of(name))):
            self._require_own(path)

    def record(self, tests: Sequence[str], grades: Sequence[Grade]) -> None:
        """Write the logs of the last of `grades`, and the rows of them all. Each file appears in one step."""
        feedback, details = self._logs_of(grades[-1].name)
        self._write(feedback, grades[-1].feedback.encode())
        self._write(details, grades[-1].details.encode())
        self._write(self.file, _as_csv(tests, grades))

    def _logs_of(self, name: str) -> tuple[Path, Path]:
        return self.logs / "feedback" / f"{name}.txt", self.logs / "details" / f"{name}.txt"

    def _write(self, path: Path, content: bytes) -> None:
        self._require_own(path)
        self.logs.mkdir(parents=True, exist_ok=True)
        with self._ledger.open("a", encoding="ascii") as ledger:
            print(hashlib.sha256(content).hexdigest(), file=ledger)
        write_if_changed(path, content)

    def _require_own(self, path: Path) -> None:
        written = self._ledger.read_text(encoding="ascii").split() if self._ledger.exists() else []
        if os.path.lexists(path) and not (path.is_file() and sha256_of(path) in written):
            raise UsageError(
                f"{path} is not as `toyforge grade` left it, so it is not overwritten",
                "Move it, or choose another --output.",
            )


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal, and bytes that are not UTF-8."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _result_of(case: Case) -> str:
    return "passed" if case.outcome is Outcome.PASSED else case.reason or "failed"


def _page(parts: list[str]) -> str:
    return "\n".join(map(printable, "\n".join(parts).expandtabs().rstrip().split("\n"))) + "\n"


def _as_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would take for a formula, a number, a date or a truth."""
    name = printable(name)
    return name if name[0].isalpha() and not _TRUTH_OR_DATE.fullmatch(name) else f"'{name}"


def _as_csv(tests: Sequence[str], grades: Sequence[Grade]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(["submission", "score", "out of", "reason", *map(_as_text, tests)])
    for grade in grades:
        by_test = {case.name: _result_of(case) for case in grade.run.cases}
        results = [by_test.get(test, _NOT_RUN) for test in tests]
        rows.writerow([_as_text(grade.name), grade.score, len(tests), grade.reason, *results])
    # Without the BOM, Excel does not read UTF-8.
    return text.getvalue().encode("utf-8-sig")
