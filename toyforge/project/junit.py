"""Reports of test runs, in JUnit's XML."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from toyforge.base.errors import UsageError


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int
    skipped: int

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed" + (f", {self.skipped} skipped" if self.skipped else "")


def remove_earlier(path: Path) -> None:
    """Remove an earlier report, which a failed build would leave standing as its own. Refuse any other file."""
    content = path.read_bytes() if path.is_file() else b""
    if path.is_dir() or (content and b"<testsuite" not in content[:400]):
        raise UsageError(f"{path} exists, and is not a JUnit report", "Choose another --junit.")
    if content:
        path.resolve().unlink()


def write(path: Path, report: ElementTree.Element) -> None:
    ElementTree.indent(report)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ElementTree.tostring(report, encoding="utf-8", xml_declaration=True) + b"\n")


def merge(suites: Iterable[tuple[str, list[ElementTree.Element]]]) -> ElementTree.Element:
    """Return one report of these named lists of test cases."""
    report = ElementTree.Element("testsuites")
    for name, cases in suites:
        if cases:
            suite = ElementTree.SubElement(report, "testsuite", name=name, tests=str(len(cases)))
            suite.extend(cases)
            counts = tally(suite)
            suite.attrib |= {"failures": str(counts.failed), "skipped": str(counts.skipped)}
    return report


def tally(report: ElementTree.Element) -> Tally:
    cases = list(report.iter("testcase"))
    failed, skipped = (sum(case.find(mark) is not None for case in cases) for mark in ("failure", "skipped"))
    return Tally(len(cases) - failed - skipped, failed, skipped)
