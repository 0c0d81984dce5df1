"""Exported functions: their names, and results that overlap their arguments."""

import ctypes
import re
import resource
import sys
from functools import partial

import numpy as np
import pytest
from support.harness import require, run, toyforge

from toyforge.base.errors import UsageError
from toyforge.process.command import command
from toyforge.process.host import Host
from toyforge.tutorial.c_names import require_free_names

pytestmark = pytest.mark.slow

SOURCE = """
def product(a, b) { return a @ b; }
def flip(a) { return transpose(a); }
def same(a) { return a; }
def flat(a) { var v<6> = a; return v; }
def show(a, b) { print(a + b); }
def steps(a, b) { var c = transpose(a @ b) + a; var v<25> = c @ c @ a; var d<5, 5> = v + v; return d @ b @ a * c; }
def wide(a, b) { return (a @ b) + (a @ b); }
def deep(a, b) { return b @ (a @ b) @ a @ b @ a @ b @ a; }
"""
# A function's shapes, and its result.
FUNCTIONS = {
    "product": ([(7, 3), (3, 9)], np.matmul),
    "flip": ([(5, 7)], np.transpose),
    "same": ([(4, 5)], np.copy),
    "flat": ([(2, 3)], np.ravel),
    "steps": ([(5, 5), (5, 5)], lambda a, b: 2 * (c := (a @ b).T + a) @ c @ a @ b @ a * c),
}
OTHERS = ["show(2,2)", "wide(6000x1,1x6000)", "deep(8000x1,1x8000)"]


@pytest.fixture(scope="module")
def library(later_compilers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (folder / "f.toy").write_text(SOURCE)
    signatures = [f"{name}({','.join(f'{m}x{n}' for m, n in shapes)})" for name, (shapes, _) in FUNCTIONS.items()]
    exports = (f"--export={each}" for each in signatures + OTHERS)
    toyforge("compile", folder / "f.toy", "--output", folder / "f.so", *exports).check()
    return folder / "f.so"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_result_may_start_anywhere_among_the_arguments(library, name):
    shapes, compute = FUNCTIONS[name]
    function = getattr(ctypes.CDLL(library), name)
    before = np.random.default_rng(0).integers(0, 5, 400).astype(float)
    starts = [100, 200][: len(shapes)]
    arguments = (before[start:][: np.prod(shape)].reshape(shape) for start, shape in zip(starts, shapes, strict=True))
    result = compute(*arguments).ravel()
    for start in range(300):
        memory, expected = before.copy(), before.copy()
        expected[start:][: len(result)] = result
        assert function(*(ctypes.c_void_p(memory[each:].ctypes.data) for each in (*starts, start))) == 0
        assert memory.tolist() == expected.tolist(), start


def call_in_a_process(library, script, megabytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    start = "from ctypes import *; f = CDLL('./f.so'); "
    return run(sys.executable, "-c", start + script, cwd=library.parent, preexec_fn=cap).check().stdout


def test_a_function_with_no_result_only_reads_its_last_argument(library):
    assert call_in_a_process(library, "a = (c_double * 2)(1, 2); f.show(a, a)", 200) == "2.000000 4.000000 "


def test_only_an_overlap_needs_memory_for_a_second_result(library):
    # The result and the one product take 275 MiB each.
    script = "a, r = (c_double * 6000)(3), (c_double * 6000**2)(5); print(f.wide(r, a, r), r[0], f.wide(a, a, r), r[0])"
    assert call_in_a_process(library, script, 700) == "1 5.0 0 18.0\n"


def test_a_long_function_writes_nothing_if_memory_is_short(library):
    script = "a, r = (c_double * 8000)(), c_double(5); print(f.deep(a, a, byref(r)), r.value)"
    assert call_in_a_process(library, script, 200) == "1 5.0\n"


def test_a_library_defines_only_what_was_exported_and_leaks_nothing(library):
    symbols = run(require("readelf"), "--dyn-syms", "--wide", library).check().stdout
    defined = set(re.findall(r"(?m)GLOBAL +DEFAULT +\d+ ([^_]\S*)$", symbols))
    assert defined == {*FUNCTIONS, "show", "wide", "deep"}
    (library.parent / "use.c").write_text(
        '#include "f.h"\nint main(void) { double a[25] = {1}, r[25]; return steps(a, a, r) + steps(a, r, a); }'
    )
    run(require("cc"), "use.c", "./f.so", "-o", "use", cwd=library.parent).check()
    report = run(require("valgrind"), "--error-exitcode=9", "./use", cwd=library.parent).check()
    assert "All heap blocks were freed" in report.stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *((name, "the C library has") for name in ("exp", "y1", "fma", "write", "memcpy", "stdout", "strverscmp")),
        *((name, "every C program has") for name in ("main", "end", "data_start")),
        ("_init", "reserve"),
        ("a__b", "reserve"),
        ("a.b", "no name in C"),
    ],
)
def test_the_compiler_refuses_a_symbol_that_is_taken(later_compilers, name, words):
    result = later_compilers(8, f"toy.func @{name}() {{ toy.return }}", "-x", "mlir", f"-export={name}()")
    result.refused(1, f"cannot export '{name}'")
    assert words in result.stderr


@pytest.fixture
def require_free(later_compilers, tmp_path):
    tree = later_compilers.path(8).resolve().parents[1]
    c_compiler = (tree / "c-compiler.txt").read_text().split("\n")
    return partial(
        require_free_names, run_c_compiler=lambda *argv: Host().capture(command(*c_compiler, *argv)), scratch=tmp_path
    )


KEYWORDS = ["class", "xor", "this", "co_await", "char8_t", "restrict", "typeof", "asm", "const"]
DEFINED = ["std", "linux", "assert", "errno", "I", "EOF", "M_PI", "isless", "FILE", "size_t", "atexit", "SIGINT"]


@pytest.mark.parametrize("name", KEYWORDS + DEFINED)
def test_a_name_that_a_program_could_not_declare_is_refused(require_free, name):
    with pytest.raises(UsageError, match=f"cannot export `{name}`"):
        require_free(["first", name, "last"])


def test_ordinary_names_are_free(require_free):
    require_free(["a", "result", "add", "dot", "norm", "Exp", "exp_of", "step", "final", "module", "layer2"])
