"""The verdicts as JUnit XML, for CI systems."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from toyforge.project import junit
from toyforge.toy.examples.check import Verdict

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(path: Path, verdicts: Sequence[Verdict]) -> None:
    failures = sum(bool(verdict.problem) for verdict in verdicts)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="examples", tests=str(len(verdicts)), failures=str(failures))
    for verdict in verdicts:
        case = verdict.case
        names = {"classname": f"examples.{case.example.stem}", "name": case.name, "time": f"{verdict.seconds:.3f}"}
        element = ElementTree.SubElement(suite, "testcase", names)
        if text := _NOT_IN_XML.sub("?", verdict.problem):
            failure = ElementTree.SubElement(element, "failure", message=text.splitlines()[0])
            failure.text = f"{text}\nRepeat with: {verdict.repeat}"
    junit.write(path, root)
