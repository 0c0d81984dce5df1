"""A test run as JUnit's XML, for CI systems."""

import re
from pathlib import Path

import junitparser

from toyforge.base.errors import UsageError
from toyforge.project.testing.results import Case, Outcome, TestRun

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_xml_text(text: str) -> str:
    """Replace the characters that XML cannot hold, even escaped."""
    return _NOT_IN_XML.sub("\ufffd", text)


def remove_earlier(path: Path) -> None:
    """Remove an earlier report, which a failed build would leave standing as its own. Refuse any other file."""
    content = path.read_bytes() if path.is_file() else b""
    if path.is_dir() or (content and b"<testsuite" not in content[:400]):
        raise UsageError(f"{path} exists, and is not a JUnit report", "Choose another --junit.")
    if content:
        path.resolve().unlink()


def write(path: Path, run: TestRun) -> None:
    suites: dict[str, list[junitparser.TestCase]] = {}
    for case in run.cases:
        suites.setdefault(case.suite, []).append(_element(case))
    report = junitparser.JUnitXml()
    for name, elements in suites.items():
        suite = junitparser.TestSuite(as_xml_text(name))
        suite.add_testcases(elements)
        report.add_testsuite(suite)
    report.update_statistics()
    path.parent.mkdir(parents=True, exist_ok=True)
    report.write(str(path))


def _element(case: Case) -> junitparser.TestCase:
    group = f"{case.suite}.{case.folder}" if case.folder else case.suite
    element = junitparser.TestCase(as_xml_text(case.name), as_xml_text(group), round(case.seconds, 3))
    if case.outcome is not Outcome.PASSED:
        kind = junitparser.Failure if case.outcome is Outcome.FAILED else junitparser.Skipped
        result = kind(as_xml_text(case.reason))
        result.text = as_xml_text(f"{case.output}\nRepeat with: {case.repeat}" if case.repeat else case.output)
        element.result = [result]
    return element
