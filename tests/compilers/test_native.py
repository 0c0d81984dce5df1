"""Chapter 8: the JIT, executables and libraries, against NumPy."""

import re
import resource
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from support.compilers import assert_located_error, main
from support.harness import ROOT, require, run, toyforge
from support.native import PRODUCT, call, link
from support.products import functions
from support.programs import programs
from support.seeding import EXAMPLES, seeded

pytestmark = pytest.mark.slow


def assert_prints(text, expected):
    np.testing.assert_allclose(np.array(text.split(), float), expected.ravel(), rtol=1e-12, atol=1e-6)


@pytest.mark.parametrize("chapter", [8, 9])
def test_the_examples(later_compilers, chapter):
    assert re.search(r"(?m)^\d+ passed, 0 failed", toyforge("test-examples", "--chapter", chapter).check().stdout)


def test_the_lit_tests_of_both_chapters(later_compilers):
    assert "Passed: 5 (100" in toyforge("test", "--path", "toy/test/Native", "--path", "toy/test/GPU").check().stdout


@seeded(EXAMPLES // 4)
@given(program=programs(with_structs=True))
def test_a_program_of_chapter_7_gives_the_same_values(later_compilers, program):
    source, output = program
    assume("nan" not in output)
    for chapter, flags in [(8, []), (8, ["-opt"]), (9, [])]:
        assert later_compilers.dump(chapter, source, "jit", *flags) == output


@seeded(EXAMPLES // 8)
@given(function=functions())
def test_products_match_numpy_by_every_route(later_compilers, tmp_path_factory, function):
    folder = tmp_path_factory.mktemp("routes")
    for chapter, flags in [(8, []), (8, ["-opt"]), (9, ["-opt"])]:
        assert_prints(later_compilers.dump(chapter, function.source, "jit", *flags), function.result)
    loops = later_compilers.dump(8, function.source, "mlir-affine", "-opt")
    assert_prints(later_compilers.dump(7, loops, "jit", "-x", "mlir"), function.result)

    program = link(later_compilers, function.source, folder / "program", "-opt")
    assert_prints(run(program).check().stdout, function.result)
    flags = ["-opt", f"-export={function.signature}", "-cpu=native"]
    found = call(
        link(later_compilers, function.source, folder / "f.so", *flags),
        "f",
        function.result.shape,
        function.a,
        function.b,
    )
    np.testing.assert_allclose(found, function.result, rtol=1e-12)


def test_sizes_beyond_every_tile(later_compilers, tmp_path):
    source = "def f(a, b) { return transpose(a @ b) * transpose(a @ b) + transpose(b) @ transpose(a); }"
    a, b = np.random.default_rng(1).random((541, 77)), np.random.default_rng(2).random((77, 523))
    link(later_compilers, source, tmp_path / "f.so", "-opt", "-export=f(541x77,77x523)", "-cpu=native")
    np.testing.assert_allclose(call(tmp_path / "f.so", "f", (523, 541), a, b), (a @ b).T ** 2 + (a @ b).T, rtol=1e-12)


@pytest.mark.parametrize("stage", ["mlir", "mlir-affine", "mlir-linalg", "mlir-vector", "mlir-gpu", "mlir-llvm"])
def test_the_ir_of_each_stage_loads_and_runs(later_compilers, stage):
    source = (ROOT / "examples/product.toy").read_text()
    assert later_compilers.values(9, later_compilers.dump(9, source, stage), "-x", "mlir") == [121, 529, 72.25, 361]


def test_at_binds_like_a_star_and_needs_matrices(later_compilers):
    source = main("var a = [[1, 2], [3, 4]]", "print(a + a @ a)", "print(a * a @ a)", "print(a @ a * a)")
    assert later_compilers.values(8, source) == [8, 12, 18, 26, 13, 18, 57, 82, 7, 20, 45, 88]
    for left, right in [("[[1, 2]]", "[[1, 2]]"), ("[1, 2]", "[1, 2]"), ("1", "transpose([[1]])")]:
        assert_located_error(later_compilers(8, main(f"print({left} @ {right})"), "-emit=jit"), "needs matrices", 2)
    assert_located_error(later_compilers(7, main("print([[1]] @ [[1]])")), "Parse error", 2)


def test_a_failed_allocation_is_an_error(later_compilers, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    source = "def f(a, b) { return b @ (a @ b) @ a; }\n" + main("var a<8000, 1> = 1", "print(f(a, transpose(a)))")
    link(later_compilers, source, tmp_path / "program", "-opt")
    run(tmp_path / "program", preexec_fn=cap).refused(1, "ran out of memory")
    link(later_compilers, source, tmp_path / "f.so", "-opt", "-export=f(8000x1,1x8000)")
    script = "from ctypes import *; a, r = (c_double * 8000)(), c_double(5); print(CDLL('./f.so').f(a, a, byref(r)), r)"
    assert run(sys.executable, "-c", script, cwd=tmp_path, preexec_fn=cap).check().stdout == "1 c_double(5.0)\n"


@pytest.mark.parametrize("statement", ["print([1, 2])", "var a<300, 300> = 1; print(a)"], ids=["short", "long"])
def test_output_that_cannot_be_written_is_an_error(later_compilers, tmp_path, statement):
    link(later_compilers, main(statement), tmp_path / "program", "-opt")
    run("sh", "-c", "./program > /dev/full", cwd=tmp_path).refused(1, "cannot write the program's output: No space")
    run("sh", "-c", "./program >&-", cwd=tmp_path).refused(1, "cannot write the program's output: Bad file")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.toy")), ids=lambda path: path.stem)
def test_no_example_leaks(later_compilers, tmp_path, example):
    # Without -opt, so that LLVM does not remove the allocations.
    link(later_compilers, example.read_text(), tmp_path / "program")
    report = run(require("valgrind"), "--error-exitcode=9", "--leak-check=full", tmp_path / "program").check()
    assert "All heap blocks were freed" in report.stderr
    assert report.stdout.split() == next(example.with_suffix("").glob("values.*")).read_text().split()


def test_a_schedule_of_ones_own(later_compilers, tmp_path):
    source = main("var a<20, 20> = 0.5", "print(a @ a)")
    ours = later_compilers(8, "", "-print-schedule").check().stdout
    script = tmp_path / "my schedule.mlir"
    script.write_bytes(b"\xef\xbb\xbf" + ours.replace("[%rows,", "[%lanes,").replace("\n", "\r\n").encode())
    assert "vector<6xf64>" in later_compilers.dump(8, source, "mlir-vector")
    assert "vector<6xf64>" not in later_compilers.dump(8, source, "mlir-vector", "-schedule", script)
    assert later_compilers.values(8, source, "-schedule", script) == [5] * 400

    start = "module attributes {transform.with_named_sequence} {\n"
    script.write_text(start + "transform.named_sequence @__transform_main(%m: !transform.any_op) {transform.yield}}")
    assert "linalg.matmul" in later_compilers.dump(8, source, "mlir-vector", "-schedule", script)
    assert later_compilers.values(8, source, "-schedule", script) == [5] * 400
    script.write_text(start + "transform.nonsense }")
    later_compilers(8, source, "-emit=jit", "-schedule", script).refused(1, "my schedule.mlir:2:1: error")
    script.write_text("")
    later_compilers(8, source, "-emit=jit", "-schedule", script).refused(1, "__transform_main")
    later_compilers(8, source, "-emit=jit", "-schedule", tmp_path / "none").refused(1, "cannot read")


def test_a_program_past_the_limits_of_linalg_runs_as_plain_loops(later_compilers):
    long = main("var a = [[1, 1], [0, 1]]", "print(a" + " @ a" * 2000 + ")")
    deep = main("var a<2, 2, 2, 2, 2, 2> = 3", "print(a * transpose(a))")
    for chapter in (8, 9):
        assert later_compilers.values(chapter, long) == [1, 2001, 0, 1]
        assert later_compilers.values(chapter, deep, "-opt") == [9] * 64
    assert_located_error(later_compilers(8, long, "-emit=mlir-linalg"), "limit of 256 operations", 3)


@pytest.mark.parametrize(
    ("exports", "words"),
    [
        (["g(2x2)"], "no such function"),
        (["f(2x2)"], "has 2 parameters, not 1"),
        (["f(2x3,2x3)"], "needs matrices"),
        (["f(2y3,2x3)"], "'2y3' is no shape"),
        (["f(0x3,3x3)"], "at least 1"),
        (["f"], "as in f(2x3,3x4)"),
        (["f(1x1,1x1)", "f(2x2,2x2)"], "exported twice"),
        (["f(1x1,1x1)", "f_0(1x1,1x1)"], "'f_0': there is no such function"),
        ([], "no 'main'"),
    ],
)
def test_a_wrong_export_is_refused(later_compilers, exports, words):
    assert (
        later_compilers(8, PRODUCT, "-emit=obj", *(f"-export={each}" for each in exports)).refused(1, words).stdout
        == ""
    )
