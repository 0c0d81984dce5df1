"""Does the work of --verify-diagnostics for a program that may neither see the expectations nor give the verdict.

With the `expected-error` comments cut from its input, MLIR reports each diagnostic as unexpected. Those reports are
compared with the comments here, by MLIR's rules.
"""

import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

VERIFY_FLAGS = ("-verify-diagnostics", "--verify-diagnostics")
STDIN_NAME = "<stdin>"

_UNKNOWN_PLACE = ("<unknown>", 0)
_KIND = "(?P<kind>error|note|remark|warning)"
_EXPECTATION = re.compile(
    rf"expected-{_KIND}(?P<is_regex>-re)? *(?:@(?P<where>[+-]\d+|above|below|unknown))? *\{{\{{(?P<text>.*)\}}\}}$"
)
# Before MLIR 22, the lines of a part of --split-input-file count from that part's first.
_REPORT = re.compile(
    r"(?m)^(?:within split at (?P<split_file>.*?):(?P<first>\d+) offset |(?P<file>.*?)):(?P<line>\d+)(?::\d+)?: "
    rf"error: unexpected {_KIND}: "
)
_QUOTED_SOURCE = re.compile(r"\n.*\n[ \t]*\^\n?\Z")


@dataclass(frozen=True)
class _Diagnostic:
    place: tuple[str, int]
    kind: str
    text: str
    is_regex: bool = False

    def __str__(self) -> str:
        return f"{self.place[0]}:{self.place[1]}: {self.kind}: {self.text}"


def find_mismatches(inputs: Mapping[str, str], status: int, errors: str) -> list[str]:
    """Take the whole inputs, by the names that the program knows them by, and how the program ended."""
    reported = list(_reports(errors))
    if status != (1 if reported else 0):
        return [errors, f"the program ended with status {status}"]
    expected = [each for name, text in inputs.items() for each in _expectations(name, text)]
    met = [next((each for each in expected if _is_met(each, report)), None) for report in reported]
    return [
        *(f"unexpected: {report}" for report, match in zip(reported, met, strict=True) if not match),
        *(f"expected, but not reported: {each}" for each in expected if each not in met),
    ]


def _reports(errors: str) -> Iterator[_Diagnostic]:
    found = list(_REPORT.finditer(errors))
    for report, following in zip(found, [*found[1:], None], strict=False):
        place = (report["split_file"] or report["file"], int(report["first"] or 1) + int(report["line"]) - 1)
        message = errors[report.end() : following.start() if following else None]
        yield _Diagnostic(place, report["kind"], _QUOTED_SOURCE.sub("", message).rstrip("\n"))


def _expectations(name: str, text: str) -> Iterator[_Diagnostic]:
    lines = {number: _EXPECTATION.search(line.rstrip()) for number, line in enumerate(text.split("\n"), 1)}
    plain = [number for number, found in lines.items() if not found]
    for number, found in lines.items():
        if not found:
            continue
        match found["where"]:
            case "unknown":
                place = _UNKNOWN_PLACE
            case "above":
                place = (name, max((each for each in plain if each < number), default=number))
            case "below":
                place = (name, min((each for each in plain if each > number), default=number))
            case offset:
                place = (name, number + int(offset or 0))
        yield _Diagnostic(place, found["kind"], found["text"], bool(found["is_regex"]))


def _is_met(expected: _Diagnostic, report: _Diagnostic) -> bool:
    if (expected.place, expected.kind) != (report.place, report.kind):
        return False
    if not expected.is_regex:
        return expected.text in report.text
    # What stands in {{ }} is a POSIX expression, which grep reads and Python does not.
    parts = re.split(r"\{\{(.*?)\}\}", expected.text)
    parts[::2] = [re.sub(r"[\[(){^$|*+?.\\]", r"\\\g<0>", text) for text in parts[::2]]
    pattern = "".join(f"({part})" for part in parts if part)
    return subprocess.run(["grep", "-Ezq", "-e", pattern], input=report.text, text=True, check=False).returncode == 0
