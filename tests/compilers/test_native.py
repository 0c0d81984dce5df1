"""Chapter 8: the JIT, executables and libraries, against NumPy."""

import ctypes
import re
import resource
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from support.compilers import assert_located_error, main
from support.harness import ROOT, require, run, toyforge
from support.products import functions
from support.programs import programs
from support.seeding import EXAMPLES, seeded

PRODUCT = "def f(a, b) { return a @ b; }\n"


def compile_text(folder, source, name, *options):
    (folder / "my program.toy").write_text(source)
    return toyforge("compile", folder / "my program.toy", "--output", folder / name, *options)


def call(library, name, shape, *arrays):
    result = np.full(shape, np.nan)
    pointers = (ctypes.c_void_p(each.ctypes.data) for each in (*arrays, result))
    assert getattr(ctypes.CDLL(library), name)(*pointers) == 0
    return result


def assert_prints(text, expected):
    np.testing.assert_allclose(np.array(text.split(), float), expected.ravel(), rtol=1e-12, atol=1e-6)


def test_the_examples_and_the_lit_tests(later_compilers):
    assert re.search(r"(?m)^\d+ passed, 0 failed", toyforge("test-examples", "--chapter", "8").check().stdout)
    assert "Passed: 3 (100" in toyforge("test", "--path", "toy/test/Native").check().stdout


@seeded(EXAMPLES // 2)
@given(program=programs(with_structs=True))
def test_a_program_of_chapter_7_gives_the_same_values(later_compilers, program):
    source, output = program
    assume("nan" not in output)
    for chapter, flags in [(8, []), (8, ["-opt"]), (9, [])]:
        assert later_compilers.dump(chapter, source, "jit", *flags) == output


@seeded(EXAMPLES // 5)
@given(function=functions())
def test_products_match_numpy_by_every_route(later_compilers, tmp_path_factory, function):
    folder = tmp_path_factory.mktemp("routes")
    for chapter, flags in [(8, []), (8, ["-opt"]), (9, ["-opt"])]:
        assert_prints(later_compilers.dump(chapter, function.source, "jit", *flags), function.result)
    loops = later_compilers.dump(8, function.source, "mlir-affine", "-opt")
    assert_prints(later_compilers.dump(7, loops, "jit", "-x", "mlir"), function.result)

    compile_text(folder, function.source, "program").check()
    assert_prints(run(folder / "program").check().stdout, function.result)
    compile_text(folder, function.source, "f.so", "--export", function.signature, "--cpu", "native").check()
    found = call(folder / "f.so", "f", function.result.shape, function.a, function.b)
    np.testing.assert_allclose(found, function.result, rtol=1e-12)


def test_sizes_beyond_every_tile(later_compilers, tmp_path):
    source = "def f(a, b) { return transpose(a @ b) * transpose(a @ b) + transpose(b) @ transpose(a); }"
    a, b = np.random.default_rng(1).random((541, 77)), np.random.default_rng(2).random((77, 523))
    compile_text(tmp_path, source, "f.so", "--export", "f(541x77,77x523)", "--cpu", "native").check()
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


def test_a_library_with_several_functions_and_its_header(later_compilers, tmp_path):
    source = PRODUCT + "def same(x) { return x; } def scale(k, v) { var wide<3> = k; return same(v) * wide; }"
    source += "def hello() { print([7]); } def flat(m) { var v<6> = transpose(m); return v; }"
    exports = ["f(2x3, 3x4)", "same(2x2)", "scale(scalar,3)", "hello()", "flat(2x3)"]
    compile_text(tmp_path, source, "libmine.so", *(f"--export={each}" for each in exports)).check()
    header = (tmp_path / "libmine.h").read_text()
    assert "/* a: 2x3, b: 3x4, result: 2x4 */\nint f(const double *a, const double *b, double *result);" in header
    assert "int hello(void);" in header
    library, grid = tmp_path / "libmine.so", np.arange(6.0).reshape(2, 3)
    assert call(library, "same", (2, 2), np.eye(2)).tolist() == [[1, 0], [0, 1]]
    assert call(library, "scale", 3, np.array(2.0), grid[1]).tolist() == [6, 8, 10]
    assert call(library, "flat", 6, grid).tolist() == [0, 3, 1, 4, 2, 5]

    (tmp_path / "use.c").write_text('#include "libmine.h"\nint main(void) { return hello(); }')
    run(require("cc"), "-Wall", "-Werror", "use.c", "./libmine.so", "-o", "use", cwd=tmp_path).check()
    assert run("./use", cwd=tmp_path).check().stdout == "7.000000 "


def test_the_results_need_only_the_c_library(later_compilers, tmp_path):
    compile_text(tmp_path, PRODUCT + main("print(f([[1, 2]], [[3], [4]]))"), "program").check()
    compile_text(tmp_path, PRODUCT, "f.so", "--export", "f(40x40,40x40)").check()
    for name in ("program", "f.so"):
        dynamic = run(require("readelf"), "--dynamic", tmp_path / name).check().stdout
        assert re.findall(r"NEEDED.*\[(.*)\]", dynamic) == ["libc.so.6"]
        assert "PATH" not in dynamic
    assert run("env", "-i", tmp_path / "program").check().stdout == "11.000000 \n"


def test_a_failed_allocation_is_an_error(later_compilers, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    source = "def f(a, b) { return b @ (a @ b) @ a; }\n" + main("var a<8000, 1> = 1", "print(f(a, transpose(a)))")
    compile_text(tmp_path, source, "program").check()
    run(tmp_path / "program", preexec_fn=cap).refused(1, "ran out of memory")
    compile_text(tmp_path, source, "f.so", "--export", "f(8000x1,1x8000)").check()
    script = "from ctypes import *; a, r = (c_double * 8000)(), c_double(5); print(CDLL('./f.so').f(a, a, byref(r)), r)"
    assert run(sys.executable, "-c", script, cwd=tmp_path, preexec_fn=cap).check().stdout == "1 c_double(5.0)\n"


@pytest.mark.parametrize("statement", ["print([1, 2])", "var a<300, 300> = 1; print(a)"], ids=["short", "long"])
def test_output_that_cannot_be_written_is_an_error(later_compilers, tmp_path, statement):
    compile_text(tmp_path, main(statement), "program").check()
    run("sh", "-c", "./program > /dev/full", cwd=tmp_path).refused(1, "cannot write the program's output: No space")
    run("sh", "-c", "./program >&-", cwd=tmp_path).refused(1, "cannot write the program's output: Bad file")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.toy")), ids=lambda path: path.stem)
def test_no_example_leaks(later_compilers, tmp_path, example):
    # Without -opt, so that LLVM does not remove the allocations.
    later_compilers(8, "", example, "-emit=obj", "-o", tmp_path / "code.o").check()
    run(require("cc"), tmp_path / "code.o", "-o", tmp_path / "program").check()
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
    ("options", "status", "words"),
    [
        (["--export", "g(2x2)"], 1, "no such function"),
        (["--export", "f(2x2)"], 1, "has 2 parameters, not 1"),
        (["--export", "f(2x3,2x3)"], 1, "needs matrices"),
        (["--export", "f(2y3,2x3)"], 1, "'2y3' is no shape"),
        (["--export", "f(0x3,3x3)"], 1, "at least 1"),
        (["--export", "f"], 1, "as in f(2x3,3x4)"),
        (["--export", "f(1x1,1x1)", "--export", "f(2x2,2x2)"], 1, "exported twice"),
        (["--export", "f(1x1,1x1)", "--export", "f_0(1x1,1x1)"], 1, "'f_0': there is no such function"),
        (["--export", "free(1)"], 1, "'free': the C library has"),
        (["--export", "double(1)"], 2, "`double`, which is a keyword of C "),
        (["--export", "f(1x1,1x1)", "--export", "new(1)"], 2, "`new`, which is a keyword of C++"),
        (["--export", "f(1x1,1x1)", "--cpu", "nonsense"], 1, "no processor 'nonsense'"),
        (["--gpu", "metal"], 2, "no --gpu metal"),
        ([], 1, "no 'main'"),
    ],
)
def test_wrong_calls_write_nothing(later_compilers, tmp_path, options, status, words):
    source = PRODUCT + "def free(x) { return x; } def double(x) { return x + x; } def new(x) { return x; }"
    compile_text(tmp_path, source, "f.so", *options).refused(status, words)
    assert [path.name for path in tmp_path.iterdir()] == ["my program.toy"]


def test_compile_replaces_only_its_own_files(later_compilers, tmp_path):
    export = ("--export", "f(1x1,1x1)")
    for _ in range(2):
        compile_text(tmp_path, PRODUCT, "f.so", *export).check()
    (tmp_path / "f.h").write_text("/* mine */")
    compile_text(tmp_path, PRODUCT, "f.so", *export).refused(2, "f.h is not what compile writes")
    compile_text(tmp_path, PRODUCT, "my program.toy").refused(2, "left as it is")
    assert (tmp_path / "f.h").read_text() == "/* mine */"
