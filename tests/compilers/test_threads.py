"""Chapter 8's products on several threads."""

import re
import resource
import sys

import numpy as np
import pytest
from support.compilers import main
from support.harness import require, run
from support.native import PRODUCT, call, compile_text, link

pytestmark = pytest.mark.slow

LARGE = main("var a<400, 400> = 0.5", "var b<1, 400> = 1", "print(b @ (a @ a) @ transpose(b))")
ROWS_IN_PARALLEL = """\
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op) {
    %products = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_forall %products tile_sizes [4, 5] : (!op) -> (!op, !op)
    transform.yield
  }
}
"""


@pytest.mark.parametrize(("rows", "inner", "columns", "cpu"), [(331, 347, 383, "native"), (400, 300, 289, "")])
def test_the_result_has_the_same_bits_on_any_number_of_threads(later_compilers, tmp_path, rows, inner, columns, cpu):
    random = np.random.default_rng(1)
    a, b = random.random((rows, inner)), random.random((inner, columns))
    flags = ["-opt", f"-export=f({rows}x{inner},{inner}x{columns})", f"-cpu={cpu}"]
    results = []
    for threads in (1, 2, 5, 1024):
        library = link(later_compilers, PRODUCT, tmp_path / f"{threads}.so", *flags, f"-max-threads={threads}")
        assert (b"pthread_create" in library.read_bytes()) == (threads > 1)
        results.append(call(library, "f", (rows, columns), a, b))
    np.testing.assert_allclose(results[0], a @ b, rtol=1e-12)
    assert len({each.tobytes() for each in results}) == 1


def test_a_long_function_with_steps_of_its_own(later_compilers, tmp_path):
    source = "def f(a, b) { var c = a @ b + a; return transpose(c @ c) @ a @ b * c; }"
    a, b = np.random.default_rng(2).random((2, 330, 330))
    link(later_compilers, source, tmp_path / "f.so", "-opt", "-export=f(330x330,330x330)", "-max-threads=3")
    c = a @ b + a
    np.testing.assert_allclose(call(tmp_path / "f.so", "f", a.shape, a, b), (c @ c).T @ a @ b * c, rtol=1e-12)


def test_the_jit_and_an_executable_even_if_no_thread_can_start(later_compilers, tmp_path):
    def leave_no_room_for_a_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    assert later_compilers.values(8, LARGE, "-max-threads=4") == [16e6]
    compile_text(tmp_path, LARGE, "program", "--", "-max-threads=4").check()
    assert float(run(tmp_path / "program").check().stdout) == 16e6
    assert float(run(tmp_path / "program", preexec_fn=leave_no_room_for_a_stack).check().stdout) == 16e6


def test_threads_do_not_race(later_compilers, tmp_path):
    link(later_compilers, LARGE, tmp_path / "program", "-opt", "-max-threads=3")
    helgrind = [require("valgrind"), "--tool=helgrind", "--fair-sched=yes", "--error-exitcode=9"]
    assert float(run(*helgrind, tmp_path / "program").check().stdout) == 16e6


def test_a_library_reports_short_memory_before_any_thread_starts(later_compilers, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    link(later_compilers, PRODUCT, tmp_path / "f.so", "-opt", "-export=f(1x100000,100000x640)", "-max-threads=64")
    script = (
        "from ctypes import *; r = c_double(5); print(CDLL('./f.so').f(c_void_p(1 << 50), c_void_p(1 << 51), byref(r)))"
    )
    assert run(sys.executable, "-c", script, cwd=tmp_path, preexec_fn=cap).check().stdout == "1\n"


def test_a_schedule_of_ones_own_gets_threads_for_its_parallel_loops(later_compilers, tmp_path):
    (tmp_path / "rows.mlir").write_text(ROWS_IN_PARALLEL)
    a, b = np.random.default_rng(3).random((2, 22, 22))
    flags = ["-export=f(22x22,22x22)", "-schedule", tmp_path / "rows.mlir", "-max-threads=3"]
    library = link(later_compilers, PRODUCT, tmp_path / "f.so", *flags)
    assert b"pthread_create" in library.read_bytes()
    np.testing.assert_allclose(call(library, "f", a.shape, a, b), a @ b, rtol=1e-12)


def test_a_small_product_starts_no_thread(later_compilers):
    small = main("var a<100, 100> = 0.5", "print(a @ a)")
    assert not re.search("pthread|forall", later_compilers.dump(8, small, "mlir-vector", "-max-threads=4"))


@pytest.mark.parametrize(("chapter", "count", "words"), [(8, 0, "from 1 to 1024"), (9, 2, "not for kernels")])
def test_a_wrong_number_of_threads_is_refused(later_compilers, chapter, count, words):
    later_compilers(chapter, LARGE, "-emit=jit", f"-max-threads={count}").refused(2, words)
