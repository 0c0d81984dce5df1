"""The tasks, in an unedited project of the usual LLVM style."""

import re
import shutil
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support.checkout import compiles
from support.harness import ROOT, SMALL_PROJECT, run, toyforge, unavailable, wait_until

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
    project("build", "--target", "tally-op").refused(1, "unknown target 'tally-op'")


def test_choosing_tests(project):
    assert project.summary("--path", "test/Dialect/mark.mlir") == "1 passed, 0 failed"
    assert project.summary("--path", "Dialect", folder="test") == "2 passed, 0 failed"
    assert project.summary("--path", "test") == "3 passed, 0 failed"
    assert project.summary("--path", "test/Dialect", "--select", "mark") == "1 passed, 0 failed"
    assert project.summary("--", "--filter-out", "Transforms") == "2 passed, 0 failed"
    project("test", "--select", "nothing").refused(2, "no test was selected")
    project("test", "--select", "(").refused(2, "regular expression")
    project("test", "--path", "test/none.mlir").refused(2, "there is no test")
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
    project.edit("lib/CMakeLists.txt", "Tally.cpp", "Tally.cpp Missing.cpp")
    project("test", "--junit", tmp_path / "junit.xml").refused(1, "Missing.cpp")
    assert not (tmp_path / "junit.xml").exists()
    project("test", "--junit", SOURCE).refused(2, "not a JUnit report")


def test_the_first_real_error_comes_before_any_warnings(project):
    project.edit(SOURCE, "void tally::", "#warning noise\n" * 30 + "chr mistake;\nvoid tally::")
    stderr = project("test").refused(1, f"{project.root / SOURCE}:40:1: error: unknown type name 'chr'").stderr
    assert "noise" not in stderr
    project.edit(SOURCE, "chr mistake;", "")
    stderr = project("build").check().stderr
    assert (stderr.count("noise"), "20 more warnings are in" in stderr) == (10, True)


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


def test_clangd_understands_the_project(project, prebuilt):
    if not (prebuilt.prefix / "bin/clangd").exists():
        unavailable("this toolchain is from an earlier lock")
    result = project("exec", "--", "clangd", f"--check={SOURCE}", "--tweaks=")
    assert "0 errors" in result.check().stderr


def test_toy_is_only_meant_when_asked_for(project):
    assert "not on the project" in project("diff", "--chapter", "1", "--summary").check().stderr
    assert project("build", "--chapter", "1").check().stdout == f"{ROOT}/build/chapter1/toyc-ch1\n"


def test_doctor_and_cmake_say_what_is_absent(project):
    report = project("doctor", env={"DOCKER_HOST": "unix:///dev/null/none"}).check().stdout
    assert re.search(rf"project +ok +{project.root}", report)
    assert re.search(r"absent +warning .*Python bindings", report)
    (project.root / "toyforge.yaml").write_text(
        "project:\n  cmake_args: [-DMLIR_ENABLE_BINDINGS_PYTHON=ON, -DTYPO=1]\n"
    )
    stderr = project("build").check().stderr
    assert "MLIR_ENABLE_BINDINGS_PYTHON was asked for, but this MLIR was built without it" in stderr
    assert re.search("not used by the project: TYPO", stderr)


def test_watch_sees_sources_tests_and_new_files(project, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as file:
        argv = [sys.executable, ROOT / "tasks.py", "watch"]
        process = subprocess.Popen(argv, cwd=project.root, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        wait_until(lambda: "3 passed, 0 failed" in log.read_text(), "the first run")
        shutil.copytree(project.root / "test/Transforms", project.root / "test/More")
        wait_until(lambda: "4 passed, 0 failed" in log.read_text(), "the new test has run")
        project.edit(SOURCE, "> 5", "> 6")
        wait_until(lambda: "3 passed, 1 failed" in log.read_text(), "the edit is built")
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    assert "Traceback" not in log.read_text()


def test_reproduce(project):
    assert re.search(r"tally-opt +\w+ +identical", project("reproduce").check().stdout)


def test_matrix_shows_what_an_upgrade_would_cost(project):
    for name in (SOURCE, "tally-opt/tally-opt.cpp"):
        guard = '#include "llvm/Config/llvm-config.h"\n#if LLVM_VERSION_MAJOR > 21\n#error this has moved\n#endif\n'
        project.edit(name, '#include "Tally/Tally.h"', guard + '#include "Tally/Tally.h"')
    output = project("matrix", "--toolchain", "prebuilt", "--toolchain", "prebuilt-22").refused(1).stdout
    assert re.search(r"\(prebuilt-22\):\n +2 x this has moved\n +\S+\.cpp:3:2\n", output)
    assert re.search(r"\(prebuilt\) +3 passed, 0 failed", output)
    assert re.search(r"\(prebuilt-22\) +The build failed: 1 distinct error in 2 steps", output)


def test_plain_cmake_after_env_outlives_the_checkout_that_printed_it(checkout, tmp_path, toolchain):
    (tmp_path / "venv").symlink_to(sys.prefix)
    exports = run(tmp_path / "venv/bin/python", checkout / "tasks.py", "env", cwd=checkout.root).check().stdout
    (tmp_path / "venv").unlink()
    checkout.root.rename(tmp_path / "moved")
    script = f'cmake -G Ninja -S "{SMALL_PROJECT}" -B plain && ninja -C plain check-tally && cat plain/bin/tally-opt'
    output = run("sh", "-c", exports + script, cwd=tmp_path).check().stdout
    assert "The CXX compiler identification is Clang" in output
    assert "Passed: 3" in output
    assert "Linker: LLD" in output
