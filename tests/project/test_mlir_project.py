"""The tasks in a real MLIR project of the usual style, which is built once."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from support.checkout import compiles
from support.harness import ROOT, SMALL_PROJECT, run, toyforge, unavailable

SOURCE = "lib/Tally.cpp"


class Project:
    def __init__(self, root):
        self.root = root

    def __call__(self, *arguments, folder=".", **options):
        return toyforge(*arguments, cwd=self.root / folder, **options)

    def summary(self, *arguments, **options):
        return self("test", *arguments, **options).check().stdout.splitlines()[-1]

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))


@pytest.fixture(scope="module")
def built(tmp_path_factory, toolchain):
    root = shutil.copytree(SMALL_PROJECT, tmp_path_factory.mktemp("projects") / "tally")
    run("git", "init", root).check()
    run("git", "add", "--all", cwd=root).check()
    Project(root)("build").check()
    return root


@pytest.fixture
def project(built):
    """One build serves all tests. Each gets the sources back as they were, with their old times."""
    yield Project(built)
    run("git", "clean", "-fd", cwd=built).check()
    for name in run("git", "diff", "--name-only", cwd=built).stdout.splitlines():
        shutil.copy2(SMALL_PROJECT / name, built / name)


def test_build_and_test_leave_the_project_as_it_is(project):
    result = project("build", folder="lib")
    program = project.root / result.check().stdout.strip()
    assert (program.name, compiles(project("build"))) == ("tally-opt", 0)
    assert project.summary() == "3 passed, 0 failed"
    assert "Toy" not in result.stderr
    assert [
        line for line in run("git", "status", "--short", cwd=project.root).stdout.splitlines() if line[1] != " "
    ] == []
    assert project("build", "--target", "MLIRTally").check().stdout.endswith("/libMLIRTally.a\n")


def test_choosing_tests_of_a_configured_suite_by_their_source_paths(project):
    assert project.summary("--path", "Dialect", folder="test") == "2 passed, 0 failed"
    assert project.summary("--path", "test/Dialect", "--select", "mark") == "1 passed, 0 failed"
    assert project.summary("--", "--filter-out", "Transforms") == "2 passed, 0 failed"
    project("test", "--path", SOURCE).refused(2, "no test was selected by --path")


def test_a_failing_test_is_shown_and_reported(project, tmp_path):
    project.edit("test/Dialect/mark.mlir", "CHECK: tally.mark 3", "CHECK: tally.mark 4")
    output = project("test", "--junit", tmp_path / "junit.xml").refused(1).stdout
    assert "expected string not found" in output
    assert output.endswith("2 passed, 1 failed\n")
    report = ElementTree.parse(tmp_path / "junit.xml")
    assert [case.get("name") for case in report.iter("testcase") if case.find("failure") is not None] == ["mark.mlir"]
    project.edit("test/lit.cfg.py", "import lit.formats", "lit_config.fatal('the suite is broken')")
    assert project("test").refused(1).stdout.endswith("0 passed, 1 failed\n")


def test_exec_and_run(project):
    result = project(
        "exec",
        "--",
        "sh",
        "-c",
        'tally-opt Dialect/mark.mlir; echo "$MINE"; exit 7',
        folder="test",
        env={"MINE": "a b"},
    )
    assert (result.status, "tally.mark 3" in result.stdout, result.stdout.endswith("a b\n")) == (7, True, True)
    assert "Passed: 2" in project("exec", "--", "lit", "test/Dialect").check().stdout
    assert project("exec", "--no-build", "--", "no-such-program").status == 127
    project("exec").refused(2, "needs a command")
    assert '"tally.mark"' in project("run", "test/Dialect/mark.mlir", "--", "--mlir-print-op-generic").check().stdout
    project("run", "test/Dialect/invalid.mlir").refused(1, "more than five strokes")
    project("explore", "test/Dialect/mark.mlir").refused(2, "Name them after `--`")


@pytest.mark.slow
def test_clangd_understands_the_project(project, prebuilt):
    if not (prebuilt.prefix / "bin/clangd").exists():
        unavailable("this toolchain is from an earlier lock")
    result = project("exec", "--", "clangd", f"--check={SOURCE}", "--tweaks=")
    assert "0 errors" in result.check().stderr


def test_toy_is_only_meant_when_asked_for(project):
    assert "not on the project" in project("diff", "--chapter", "1", "--summary").check().stderr
    assert project("build", "--chapter", "1").check().stdout == f"{ROOT}/build/chapter1/toyc-ch1\n"


@pytest.mark.slow
def test_doctor_lists_the_parts(project):
    report = project("doctor", env={"DOCKER_HOST": "unix:///dev/null/none"}).check().stdout
    assert re.search(rf"project +ok +{project.root}", report)
    assert re.search(r"part +ok +python-bindings .*: (made|on first need, about \d+ CPU seconds)", report)


@pytest.mark.slow
def test_an_edit_to_the_dialect_reaches_the_tests(project):
    project.edit(SOURCE, "> 5", "> 6")
    assert project("test").refused(1).stdout.endswith("2 passed, 1 failed\n")


@pytest.mark.slow
def test_reproduce(project):
    assert re.search(r"tally-opt +\w+ +identical", project("reproduce").check().stdout)
