"""Sanitizers, gdb, coverage, `test --update` and `reduce`, on the small dialect."""

import re

import pytest
from support.faulty_pass import FaultyProject
from support.harness import require

pytestmark = pytest.mark.slow

UNUSED_OPERATION = 'def Tally_UnusedOp : Op<Tally_Dialect, "unused">;\n'
# As a test of a C API is linked: without C++'s library, and with MLIR behind a shared one.
WITH_A_C_PROGRAM = {
    "c/CMakeLists.txt": "add_library(api SHARED api.cpp)\ntarget_link_libraries(api PRIVATE MLIRTally)\n"
    "add_executable(user user.c)\ntarget_link_libraries(user PRIVATE api LLVMSupport)\n",
    "c/api.cpp": "",
    "c/user.c": "int main(void) { return 0; }\n",
}


@pytest.fixture(scope="module")
def tally(tmp_path_factory, toolchain):
    project = FaultyProject.copy_to(tmp_path_factory.mktemp("debugging") / "tally")
    with (project.root / "include/Tally/TallyOps.td").open("a") as operations:
        operations.write(UNUSED_OPERATION)
    with (project.write(WITH_A_C_PROGRAM).root / "CMakeLists.txt").open("a") as cmake:
        cmake.write("add_subdirectory(c)\n")
    source = (project.root / "lib/Tally.cpp").read_text()
    return project.write({"lib/Tally.cpp": source.replace("<MarkOp>", "<MarkOp, UnusedOp>")})


def test_update_mends_the_wrong_line_and_keeps_the_rest(tally):
    right = "// RUN: tally-opt %s | FileCheck %s\r\n// A note.\r\n// CHECK: tally.mark 2\r\ntally.mark 2\r\n"
    file = tally.root / "test/Dialect/updated.mlir"
    file.write_bytes(right.replace("CHECK: tally.mark 2", "CHECK: tally.mark 3").encode())
    try:
        tally("test", "--update", "--path", file).check()
        assert file.read_bytes() == right.encode()
        for unmendable in (
            right.replace("// A note.", "// CHECK-NOT: module"),
            right.replace("\ntally.mark 2", "\nbad"),
        ):
            file.write_bytes(unmendable.encode())
            tally("test", "--update", "--path", file).refused(1)
            assert file.read_bytes() == unmendable.encode()
    finally:
        file.unlink()


def test_reduce_keeps_only_the_operation_with_the_error(tally):
    tally.write({"large.mlir": "tally.mark 1\n" * 100 + "tally.mark 9\n" + "tally.mark 2\n" * 100})
    tally("reduce", "large.mlir", "--output", "small.mlir").check()
    # IR that fails its verifier has only the generic form.
    small = '// RUN: tally-opt %s | FileCheck %s\n\n"tally.mark"() <{strokes = 9 : i32}> : () -> ()\n'
    assert (tally.root / "small.mlir").read_text() == small
    tally("reduce", "large.mlir", "--output", "small.mlir").refused(2, "exists")


def test_a_crash_names_the_command_that_reduces_it(tally):
    tally.write({"crash.mlir": "tally.mark 1\n" * 50 + "tally.mark 2 {crash, other}\n"})
    advice = tally("run", "crash.mlir", "--", "--verify-each", "--faulty").refused(132, "gdb --args tally-opt").stderr
    tally(*re.search(r"reduce crash\.mlir .*", advice)[0].split()).check()
    reduced = "// RUN: tally-opt %s --faulty | FileCheck %s\n\ntally.mark 2 {crash}\n"
    assert (tally.root / "reduced.mlir").read_text() == reduced


def test_coverage_lists_the_projects_own_files_and_what_no_test_reaches(tally):
    shown = tally("test", "--coverage").check().stdout
    assert "Operations that no test reaches: tally.unused\nPasses that no test reaches: Faulty\n" in shown
    files = re.findall(r"(?m)^SF:(.*)", (tally.root / "build/coverage/lcov.info").read_text())
    assert {name.rpartition("/")[2] for name in files} == {"Tally.cpp", "tally-opt.cpp", "user.c"}
    assert "has more than five strokes" in (tally.root / "build/coverage/index.html").read_text()
    assert "Faulty" not in tally.test_with("harmless", "--coverage").check().stdout


@pytest.mark.parametrize(
    ("sanitizers", "fault", "finding"),
    [
        ("address,undefined", "erased", "heap-use-after-free"),
        ("address,undefined", "overflow", "signed integer overflow"),
        ("thread", "race", "data race"),
    ],
)
def test_a_sanitizers_finding_fails_the_test_with_its_line(tally, sanitizers, fault, finding):
    tally.test_with("harmless", "--sanitize", sanitizers).check()
    result = tally.test_with(fault, "--sanitize", sanitizers).refused(1)
    assert finding in result.stdout + result.stderr
    assert tally.place_of(fault) in result.stdout + result.stderr


def test_gdb_prints_ir_and_the_projects_debug_output_shows(tally):
    require("gdb")
    tally.write({"debugged.mlir": "tally.mark 2 {crash}\n"})
    steps = ["-ex=run", "-ex=call op->dump()", "-ex=print type", "-ex=print *op"]
    program = ["tally-opt", "debugged.mlir", "--faulty", "-debug-only=faulty"]
    result = tally("exec", "--debug", "--", "gdb", "-batch", *steps, "--args", *program).check()
    assert "a mark of i32\ntally.mark 2 {crash}\n" in result.stderr
    assert "$1 = i32\n$2 = tally.mark 2 {crash}\n" in result.stdout
