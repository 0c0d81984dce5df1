"""The task `compile`. Its quick tests are the only ones that need chapter 8."""

import re

import numpy as np
import pytest
from support.compilers import main
from support.harness import require, run, toyforge, unavailable
from support.native import PRODUCT, call, compile_text


@pytest.fixture(scope="module", autouse=True)
def chapter_8(compilers):
    result = toyforge("build", "--chapter", "8")
    if "needs all of MLIR's libraries" in result.stderr:
        unavailable("this toolchain lacks the libraries of chapter 8")
    result.check()


def needed_libraries(path):
    dynamic = run(require("readelf"), "--dynamic", path).check().stdout
    assert "PATH" not in dynamic
    return re.findall(r"NEEDED.*\[(.*)\]", dynamic)


def test_a_program_needs_only_the_c_library(tmp_path):
    compile_text(tmp_path, PRODUCT + main("print(f([[1, 2]], [[3], [4]]))"), "program").check()
    assert needed_libraries(tmp_path / "program") == ["libc.so.6"]
    assert run("env", "-i", tmp_path / "program").check().stdout == "11.000000 \n"


def test_a_library_with_several_functions_and_its_header(tmp_path):
    source = PRODUCT + "def same(x) { return x; } def scale(k, v) { var wide<3> = k; return same(v) * wide; }"
    source += "def hello() { print([7]); } def flat(m) { var v<6> = transpose(m); return v; }"
    exports = ["f(2x3, 3x4)", "same(2x2)", "scale(scalar,3)", "hello()", "flat(2x3)"]
    compile_text(tmp_path, source, "libmine.so", "--cpu=native", *(f"--export={each}" for each in exports)).check()
    header = (tmp_path / "libmine.h").read_text()
    assert "/* a: 2x3, b: 3x4, result: 2x4 */\nint f(const double *a, const double *b, double *result);" in header
    assert "int hello(void);" in header
    library, grid = tmp_path / "libmine.so", np.arange(6.0).reshape(2, 3)
    assert needed_libraries(library) == ["libc.so.6"]
    assert call(library, "f", (2, 4), grid, np.ones((3, 4))).tolist() == [[3] * 4, [12] * 4]
    assert call(library, "same", (2, 2), np.eye(2)).tolist() == [[1, 0], [0, 1]]
    assert call(library, "scale", 3, np.array(2.0), grid[1]).tolist() == [6, 8, 10]
    assert call(library, "flat", 6, grid).tolist() == [0, 3, 1, 4, 2, 5]

    (tmp_path / "use.c").write_text('#include "libmine.h"\nint main(void) { return hello(); }')
    run(require("cc"), "-Wall", "-Werror", "use.c", "./libmine.so", "-o", "use", cwd=tmp_path).check()
    assert run("./use", cwd=tmp_path).check().stdout == "7.000000 "


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--export", "free(1)"], 1, "'free': the C library has"),
        (["--gpu", "metal"], 2, "no --gpu metal"),
        pytest.param(["--export", "double(1)"], 2, "`double`, which is a keyword of C ", marks=pytest.mark.slow),
        pytest.param(
            ["--export", "f(1x1,1x1)", "--export", "new(1)"],
            2,
            "`new`, which is a keyword of C++",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            ["--export", "f(1x1,1x1)", "--cpu", "nonsense"], 1, "no processor 'nonsense'", marks=pytest.mark.slow
        ),
    ],
)
def test_wrong_calls_write_nothing(tmp_path, options, status, words):
    source = PRODUCT + "def free(x) { return x; } def double(x) { return x + x; } def new(x) { return x; }"
    compile_text(tmp_path, source, "f.so", *options).refused(status, words)
    assert [path.name for path in tmp_path.iterdir()] == ["my program.toy"]


def test_a_file_that_compile_did_not_write_is_left(tmp_path):
    (tmp_path / "f.h").write_text("/* mine */")
    compile_text(tmp_path, PRODUCT, "f.so", "--export", "f(1x1,1x1)").refused(2, "f.h is not what compile writes")
    compile_text(tmp_path, PRODUCT, "my program.toy").refused(2, "left as it is")
    assert (tmp_path / "f.h").read_text() == "/* mine */"


@pytest.mark.slow
def test_its_own_files_are_replaced(tmp_path):
    for shapes in ("1x1,1x1", "2x2,2x2"):
        compile_text(tmp_path, PRODUCT, "f.so", "--export", f"f({shapes})").check()
    assert "a: 2x2" in (tmp_path / "f.h").read_text()
