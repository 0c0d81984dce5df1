"""`test` and `lint` in a checkout of toyforge, here one with only a few tests."""

import re
import shutil
from xml.etree import ElementTree

import pytest

TESTS = """\
import pytest


def test_quick():
    pass


@pytest.mark.slow
def test_slow():
    pytest.fail("as planned")
"""


@pytest.fixture
def small(checkout):
    shutil.rmtree(checkout / "tests")
    (checkout / "tests/tasks").mkdir(parents=True)
    (checkout / "tests/tasks/test_few.py").write_text(TESTS)
    return checkout


@pytest.mark.parametrize(
    ("options", "status", "expected"),
    [
        ([], 0, ["test_quick"]),
        (["--all"], 1, ["test_quick", "test_slow"]),
        (["--path", "tests/tasks/test_few.py", "--select", "slow"], 1, ["test_slow"]),
        (["--path", "tests/tasks/test_few.py", "--select", "neither"], 1, []),
    ],
)
def test_slow_tests_run_only_when_asked_for_and_success_needs_a_test(small, tmp_path, options, status, expected):
    # Each worker is one more start of pytest, and this machine may have many cores.
    workers = [] if "--path" in options else ["--", "--maxprocesses=1"]
    small("test", *options, "--junit", tmp_path / "junit.xml", *workers).refused(status)
    assert sorted(case.get("name") for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")) == expected


def test_lint_names_each_linter_that_complains_and_fix_mends_the_formatting(small):
    def complaining(*options):
        result = small("lint", *options).refused(1, "lint --fix")
        return set(re.search(r"(?m)^error: (.*) found problems", result.stderr)[1].split(", "))

    # Checking the types of all of toyforge would take most of this test's time.
    small.edit("pyproject.toml", 'files = ["toyforge", "tasks.py"]', 'files = ["wrong.py"]')
    (small / "wrong.py").write_text('import os\ncount:int="one"\n')
    (small / "toy/Wrong.h").write_text("int  count ;\n")
    (small / "Dockerfile").write_text("FROM debian\nRUN cd /tmp\n")
    assert complaining() >= {"ruff check", "ruff format", "mypy", "clang-format", "hadolint"}
    assert (small / "toy/Wrong.h").read_text() == "int  count ;\n"

    assert complaining("--fix") - {"shellcheck"} == {"mypy", "hadolint"}
    assert (small / "wrong.py").read_text() == 'count: int = "one"\n'
    assert (small / "toy/Wrong.h").read_text() == "int count;\n"
