"""IR as input, in text and in bytecode."""

import random

import pytest
from support.compilers import assert_located_error, main
from support.harness import ROOT

EXAMPLE = (ROOT / "examples/transpose.toy").read_text()
STRUCT_EXAMPLE = (ROOT / "examples/struct.toy").read_text()
PAIR = "%pair = toy.constant dense<[1.0, 2.0]> : tensor<2xf64>"
STRUCT = "%s = toy.struct_constant [dense<1.0> : tensor<f64>] : !toy.struct<tensor<*xf64>>"


def function(*ops):
    return "toy.func @main() {\n" + "\n".join(ops) + "\ntoy.return\n}\n"


WRONG = [
    (function("toy.nonsense"), "Parse error"),
    (function("%0 = toy.constant dense<1.0> : tensor<2xf32>"), "64-bit float"),
    (function("%0 = toy.constant dense<1.0> : vector<2xf64>"), "tensor"),
    (function("%0 = toy.constant dense<> : tensor<0xf64>"), "within Toy's limits"),
    (function("%0 = toy.constant dense<1.0> : tensor<99999x99999xf64>"), "within Toy's limits"),
    (function('%0 = toy.constant dense<1.0> : tensor<2xf64, "sparse">'), "within Toy's limits"),
    (function('%0 = "toy.constant"() <{value = dense<1.0> : tensor<2xf64>}> : () -> tensor<3xf64>'), "same type"),
    (function(PAIR, "%0 = toy.add %pair, %pair : (tensor<2xf64>, tensor<2xf64>) -> tensor<3xf64>"), "result's shape"),
    (function(PAIR, "%0 = toy.transpose(%pair : tensor<2xf64>) to tensor<3xf64>"), "cannot have shape 3"),
    (function(PAIR, "%0 = toy.transpose(%pair : tensor<2xf64>) to tensor<?xf64>"), "fixed shape"),
    (function(PAIR, "%0 = toy.reshape(%pair : tensor<2xf64>) to tensor<3xf64>"), "2 elements into 3"),
    (function(PAIR, "%0 = toy.cast %pair : tensor<2xf64> to tensor<3xf64>"), "cast incompatible"),
    (
        function(
            PAIR,
            "%0 = toy.cast %pair : tensor<2xf64> to tensor<*xf64>",
            "%1 = toy.cast %0 : tensor<*xf64> to tensor<9xf64>",
            "toy.print %1 : tensor<9xf64>",
        ),
        "declared to give",
    ),
    (function("%0 = arith.constant 1.0 : f64"), "cannot be in a toy.func"),
    (function("toy.generic_call @ghost() : () -> ()"), "no toy.func"),
    (function(PAIR, "toy.generic_call @main(%pair) : (tensor<2xf64>) -> ()"), "1 arguments"),
    (function("toy.generic_call @main() : () -> ()"), "recursion"),
    (
        function("%0 = toy.generic_call @f() : () -> tensor<*xf64>", "toy.print %0 : tensor<*xf64>")
        + "toy.func private @f() { toy.return }",
        "1 results",
    ),
    ("toy.func private @main()", "region"),
    ("toy.func @main() {\n" + PAIR + "\n}", "terminator"),
    ("toy.func @main() {\n toy.return\n^more:\n toy.return\n}", "region"),
    ("toy.func @f(%x: i32) { toy.return }", "cannot take or return"),
    ("toy.func @f() -> tensor<*xf64> { toy.return }", "0 results"),
    (PAIR, "parent op"),
    ("func.func private @main()", "no 'main' function"),
    (function(STRUCT, "%0 = toy.struct_access %s[1] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>"), "reads field 1"),
    (function(STRUCT, "%0 = toy.struct_access %s[-1] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>"), "reads field -1"),
    (
        function(STRUCT, "%0 = toy.struct_access %s[0] : !toy.struct<tensor<*xf64>> -> tensor<8xf64>"),
        "declared to give",
    ),
    (function("%0 = toy.struct_constant [1 : i32] : !toy.struct<tensor<*xf64>>"), "do not match"),
    (function("%0 = toy.struct_constant [] : !toy.struct<tensor<*xf64>>"), "do not match"),
    (function("%0 = toy.struct_constant [] : !toy.struct<i32>"), "cannot hold"),
    ("module attributes {a.b = [tuple<!toy.struct<>>]} {\n" + function() + "}", "still holds '!toy.struct<>'"),
]


@pytest.mark.parametrize(("source", "words"), WRONG, ids=[words for _, words in WRONG])
def test_ir_that_cannot_be_lowered_is_refused(compilers, source, words):
    assert_located_error(compilers(7, source, "-x", "mlir", "-emit=jit"), words)


MISPLACED = [
    ("module {\nmodule {\n" + function() + "}}", "nested modules", 2),
    (function() + "module @inner { func.func @f() { return } }", "nested modules", 5),
    ("\nllvm.func @start() { llvm.return }", "no 'main'", 1),
    ("\ntoy.func @start() { toy.return }", "no 'main'", 1),
    ("\nfunc.func @main() { return } func.func @f() { call @main() : () -> () return }", "cannot be called", 2),
    ("\nllvm.func @main()", "must have a body", 2),
    ("\nfunc.func @main(%x: f64) { return }", "cannot have parameters", 2),
    ("\nfunc.func @main() -> f64 { %x = arith.constant 1.0 : f64 return %x : f64 }", "a status of type i32", 2),
    ("\nfunc.func @main() -> i32 { %x = arith.constant 3 : i32 return %x : i32 }", "returned the status 3", 2),
    ("func.func @main() { call @ghost() : () -> () return }\nfunc.func private @ghost()", "'ghost' has no body", 2),
]


@pytest.mark.parametrize(("source", "words", "line"), MISPLACED, ids=[row[1] for row in MISPLACED])
def test_ir_that_cannot_run_gets_its_cause_at_a_real_line(compilers, source, words, line):
    for chapter in (6, 7):
        assert_located_error(compilers(chapter, source, "-x", "mlir", "-emit=jit"), words, line)


@pytest.mark.parametrize(
    "source",
    [
        "llvm.func @main() { llvm.return }",
        "llvm.func @unused()\nllvm.func @main() { llvm.return }",
        "llvm.func internal @main() { llvm.return }",
        "toy.func private @main() { toy.return }",
    ],
)
def test_a_main_that_does_nothing_runs(compilers, source):
    assert compilers.values(7, source, "-x", "mlir") == compilers.values(7, source, "-x", "mlir", "-opt") == []


def test_only_the_conversions_own_error_gets_the_hint_on_patterns(compilers):
    source = 'func.func @main() { %0 = memref.alloc() : memref<2xf64, "elsewhere"> return }'
    _, of_a_pattern, of_the_conversion = compilers.opt(source, "--convert-toy-to-llvm").stderr.split("error: ")
    assert "memory space" in of_a_pattern
    assert "it needs a pattern" not in of_a_pattern
    assert "it needs a pattern in lib/Conversion/ToyToLLVM.cpp" in of_the_conversion


def test_an_early_chapters_ir_runs_in_a_later_one(compilers):
    source = "def show(x) { print(x * x); }\n" + main("show([2, 3])")
    assert compilers.values(7, compilers.dump(2, source, "mlir"), "-x", "mlir") == [4, 9]


@pytest.mark.parametrize(
    ("chapter", "stage"), [(2, "mlir"), (5, "mlir-affine"), (6, "mlir-affine"), (6, "mlir-llvm"), (7, "mlir-llvm")]
)
def test_bytecode_of_each_stage_loads_and_runs(compilers, chapter, stage):
    saved = compilers(chapter, EXAMPLE, f"-emit={stage}", "-emit-bytecode").check().raw_stdout
    assert saved.startswith(b"ML\xefR")
    assert compilers.dump(chapter, saved, "mlir") == compilers.dump(chapter, EXAMPLE, stage)
    assert compilers.values(7, saved, "-opt") == compilers.values(7, EXAMPLE)


def test_struct_types_are_not_text_in_bytecode(compilers):
    saved = compilers(7, STRUCT_EXAMPLE, "-emit=bytecode").check().raw_stdout
    assert b"struct<" not in saved
    assert compilers.dump(7, saved, "mlir") == compilers.dump(7, STRUCT_EXAMPLE, "mlir")


def test_damaged_bytecode_never_ends_in_a_signal(compilers):
    saved = compilers(7, STRUCT_EXAMPLE, "-emit=bytecode").check().raw_stdout
    chance = random.Random(5)
    refusals = 0
    for _ in range(60):
        damaged = bytearray(saved[: chance.choice([len(saved), len(saved), chance.randrange(5, len(saved))])])
        damaged[chance.randrange(4, len(damaged))] ^= 1 << chance.randrange(8)
        result = compilers(7, bytes(damaged), "-emit=mlir-affine")
        assert result.status == 0 or (result.status == 1 and "error: " in result.stderr), damaged.hex()
        refusals += result.status
    assert refusals > 20


def test_an_error_in_saved_ir_points_at_the_program_it_came_from(compilers, tmp_path):
    (tmp_path / "clash.toy").write_text(main("print([1] + [1, 2])"))
    compilers(7, "", "clash.toy", "-emit=bytecode", "-o", "clash.mlirbc", cwd=tmp_path).check()
    compilers(7, "", "clash.mlirbc", "-emit=jit", cwd=tmp_path).refused(1, "clash.toy:2:15: error: the operands")
