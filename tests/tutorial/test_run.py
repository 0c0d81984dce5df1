"""`run` and `exec` for Toy."""

import pytest
from support.harness import toyforge

PROGRAM = "def main() { print(transpose(transpose([[1, 2]] + [[3, 4]]))); }"


def run_program(*options, source=PROGRAM):
    return toyforge("run", "-", *options, stdin=source)


def test_by_default_a_chapter_goes_as_far_as_it_can(compilers):
    assert run_program().check().stdout == "4.000000 6.000000 \n"
    assert "affine.for" in run_program("--chapter", "5").check().stdout


def test_the_stage_the_optimization_and_more_flags_reach_the_compiler(compilers):
    printed = run_program("--emit", "mlir", "--chapter", "3", "--opt", "--", "-mlir-print-op-generic").check().stdout
    assert '"toy.add"' in printed
    assert "toy.transpose" not in printed


def test_the_compilers_error_and_status_come_through(compilers):
    assert run_program(source="def main( {").refused(1, "-:1:11: error:").stdout == ""


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--emit mlri", ["there is no --emit mlri", "Did you mean mlir?"]),
        ("--chapter 4 --emit jit", ["chapter 4 has no --emit jit", "It comes in chapter 6."]),
        ("--chapter 2 --opt", ["chapter 2 has no --opt", "It comes in chapter 3."]),
    ],
)
def test_what_a_chapter_lacks_is_refused_before_any_build(options, words):
    assert "Using" not in run_program(*options.split()).refused(2, *words).stderr


def test_exec_has_the_compilers_and_the_toolchain_on_its_path_and_returns_the_status(compilers):
    script = "toyc-ch2 -emit=mlir -o - examples/first.toy | toy-opt && mlir-tblgen --version; exit 7"
    result = toyforge("exec", "--", "sh", "-c", script).refused(7)
    assert "toy.func @main" in result.stdout
    assert "LLVM version" in result.stdout
