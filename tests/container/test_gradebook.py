"""The CSV file and the logs that `grade` writes."""

import csv
import hashlib
import os

import pytest

from toyforge.base.errors import UsageError
from toyforge.project.testing import results
from toyforge.project.testing.results import Case, Outcome
from toyforge.tutorial.grading.gradebook import Grade, Gradebook

CELLS = {
    "plain": "plain",
    'comma, and "quotes"': 'comma, and "quotes"',
    "übung 三": "übung 三",
    "=1+1": "'=1+1",
    "@SUM(A1)": "'@SUM(A1)",
    "-2": "'-2",
    "007": "'007",
    "'quoted": "''quoted",
    "TRUE": "'TRUE",
    "mar1": "'mar1",
    "two\nlines": "two\\nlines",
    os.fsdecode(b"caf\xe9"): "caf\\udce9",
}


def rows_of(gradebook):
    with gradebook.file.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_row_has_each_result_and_only_the_teachers_log_quotes_the_tests(tmp_path):
    cases = [
        Case("toy", "a.toy", Outcome.PASSED),
        Case("toy", "b.toy", Outcome.FAILED, output="CHECK: secret words"),
        Case("toy", "more/c.toy", Outcome.FAILED, reason="timed out after 4 s"),
        Case("toy", "more/d.toy", Outcome.FAILED),
    ]
    gradebook = Gradebook(tmp_path / "grades.csv")
    gradebook.record([case.name for case in cases], [Grade("first", "Building CXX", results.TestRun(cases))])
    reason = "failed: b.toy, more/d.toy. timed out after 4 s: more/c.toy"
    assert rows_of(gradebook)[1] == ["first", "1", "4", reason, "passed", "failed", "timed out after 4 s", "failed"]
    feedback, details = ((gradebook.logs / kind / "first.txt").read_text() for kind in ("feedback", "details"))
    assert feedback.startswith("first: 1 of 4 tests passed\na.toy: passed\nb.toy: failed\n")
    assert ("Building CXX" in feedback, "secret" in feedback, "secret" in details) == (True, False, True)


def test_names_stay_text(tmp_path):
    gradebook, grades = Gradebook(tmp_path / "grades.csv"), []
    for name in CELLS:
        grades.append(Grade(name, "\x1b[2Jcleared", obstacle="does not compile"))
        gradebook.record(["=a.toy"], grades)
    heading, *rows = rows_of(gradebook)
    assert heading == ["submission", "score", "out of", "reason", "'=a.toy"]
    assert rows == [[cell, "0", "1", "does not compile", "not run"] for cell in CELLS.values()]
    assert "\\x1b[2Jcleared" in (gradebook.logs / "feedback/007.txt").read_text()


@pytest.mark.parametrize("name", ["grades.csv", "grades-logs/feedback/first.txt"])
def test_a_result_is_replaced_until_the_teacher_edits_it(name, tmp_path):
    for reason in ("one", "another"):
        Gradebook(tmp_path / "grades.csv").record(["a.toy"], [Grade("first", "", obstacle=reason)])
    assert "another" in (tmp_path / name).read_text()
    with (tmp_path / name).open("a") as file:
        file.write("a remark")
    with pytest.raises(UsageError, match="not overwritten"):
        Gradebook(tmp_path / "grades.csv").require_writable(["first"])


def test_the_results_of_an_earlier_release_are_known_by_its_ledger(tmp_path):
    (tmp_path / "grades.csv").write_bytes(b"earlier")
    (tmp_path / "grades-logs").mkdir()
    (tmp_path / "grades-logs/.toyforge-written-1").write_text(hashlib.sha256(b"earlier").hexdigest() + "\n")
    gradebook = Gradebook(tmp_path / "grades.csv")
    gradebook.record(["a.toy"], [Grade("first", "", obstacle="does not compile")])
    assert rows_of(gradebook)[1][0] == "first"
