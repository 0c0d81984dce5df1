"""watch, matrix, reproduce, bench and env, in projects of a few lines."""

import re
import signal
import subprocess
import sys

import pytest
from support.checkout import Checkout
from support.harness import ROOT, run, wait_until
from support.tested_project import WITH_C, FewLines, lit_suite
from support.tiny_project import TinyProject

LISTS = WITH_C + "add_executable(one one.c)\nenable_testing()\nadd_test(NAME one COMMAND one)\n"


@pytest.fixture
def project(tmp_path, toolchain):
    return FewLines(tmp_path / "few").write({"CMakeLists.txt": LISTS, "one.c": "int main() {}"})


def test_watch_sees_sources_tests_and_new_files(project, tmp_path):
    project.write(lit_suite("test", {"a": ""}, more=f"config.test_exec_root = {str(tmp_path / 'lit')!r}"))
    log = tmp_path / "log"
    with log.open("w") as file:
        process = Checkout(ROOT).start("watch", cwd=project.root, stdout=file, stderr=subprocess.STDOUT)
    try:
        wait_until(lambda: "2 passed, 0 failed" in log.read_text(), "the first run")
        project.write({"test/more/b.test": "RUN: true"})
        wait_until(lambda: "3 passed, 0 failed" in log.read_text(), "the new test has run")
        project.write({"one.c": "int main() { return 1; }"})
        wait_until(lambda: "2 passed, 1 failed" in log.read_text(), "the edit is built")
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    assert "Traceback" not in log.read_text()


def test_matrix_gives_the_tally_or_the_distinct_errors(project, toolchain):
    assert re.search(r"\) +1 passed, 0 failed", project.task("matrix", "--toolchain", toolchain.prefix).check().stdout)
    files = {"CMakeLists.txt": LISTS + "add_library(two two.c)", "one.c": "#error moved", "two.c": "#error moved"}
    output = project.write(files).task("matrix", "--toolchain", toolchain.prefix).refused(1).stdout
    assert re.search(r"\):\n +2 x moved\n +\S+\.c:1:2\n", output)
    assert re.search(r"\) +The build failed: 1 distinct error in 2 steps", output)


@pytest.mark.slow
def test_matrix_builds_with_each_version_of_llvm(project):
    lists = LISTS.replace("few C", "few C CXX") + "find_package(LLVM)\ninclude_directories(${LLVM_INCLUDE_DIRS})"
    one = '#include "llvm/Config/llvm-config.h"\n#if LLVM_VERSION_MAJOR > 21\n#error moved\n#endif\nint main() {}'
    project.write({"CMakeLists.txt": lists, "one.c": one})
    output = project.task("matrix", "--toolchain", "prebuilt", "--toolchain", "prebuilt-22").refused(1).stdout
    assert re.search(r"\(prebuilt\) +1 passed, 0 failed", output)
    assert re.search(r"\(prebuilt-22\) +The build failed: 1 distinct error in 1 step", output)


def test_reproduce_tells_a_program_that_differs_from_one_that_only_names_its_file(project):
    lists = LISTS + 'add_executable(two two.c)\ntarget_compile_definitions(two PRIVATE WHERE="${CMAKE_SOURCE_DIR}")'
    files = {"one.c": "const char *file = __FILE__; int main() {}", "two.c": "const char *top = WHERE; int main() {}"}
    output = project.write({"CMakeLists.txt": lists, **files}).task("reproduce").refused(1).stdout
    assert re.search(r"(?m)^one +\w+ +identical", output)
    assert re.search(r"(?ms)^two .*\.rodata.*objects\s+two", output)


def test_bench_times_each_build_beside_a_plain_one(tmp_path, toolchain):
    tiny = TinyProject.create(tmp_path, toolchain).write({"main.cpp": "int main() {}\n", "other.cpp": ""})
    tiny.write(lit_suite("test", {"a": ""}, more='config.substitutions[:] = [("%note", "true")]'))
    edits = ("--edit", "main.cpp", "--line", "int edit{0}() { return {0}; }", "--test", "test/a.test")
    table = tiny("bench", "--runs", "1", "--seconds", "1", *edits).check().stdout
    rows = re.findall(r"(?m)^(\S.*?) +([\d.]+) s \(n=\d\) +([\d.]+) s \(n=\d\) +([\d.]+) *$", table)
    works = ["first build", "cold build in another clone", "another clone", "edit main.cpp", "edit main.cpp"]
    assert [row[0].split(",")[0] for row in rows] == works
    for _, ours, plain, ratio in rows:
        assert float(ratio) == pytest.approx(float(plain) / float(ours), abs=0.02)
    assert (tiny.root / "main.cpp").read_text() == "int main() {}\n"
    assert not (tiny.root / "build").exists()
    tiny("bench", "--edit", "none.cpp").refused(2, "not a file of the project")
    tiny.write({"Ops.td": ""})("bench", "--edit", "Ops.td").refused(2, "--line")


def test_plain_cmake_after_env_outlives_the_checkout_that_printed_it(checkout, project, tmp_path):
    (tmp_path / "venv").symlink_to(sys.prefix)
    exports = run(tmp_path / "venv/bin/python", checkout / "tasks.py", "env", cwd=checkout.root).check().stdout
    (tmp_path / "venv").unlink()
    checkout.root.rename(tmp_path / "moved")
    lists = LISTS.replace("few C", "few C CXX") + (
        "find_package(MLIR REQUIRED CONFIG)\ninclude(${LLVM_CMAKE_DIR}/AddLLVM.cmake)\n"
        "add_lit_testsuite(check-few few ROOT/test DEPENDS one)"
    )
    project.write({"CMakeLists.txt": lists, **lit_suite("test", {"a": "RUN: echo a | FileCheck %s\nCHECK: a"})})
    output = run("sh", "-c", exports + "cmake -G Ninja -B b && ninja -C b check-few && cat b/one", cwd=project.root)
    for text in ("The CXX compiler identification is Clang", "Passed: 1", "Linker: LLD"):
        assert text in output.check().stdout
