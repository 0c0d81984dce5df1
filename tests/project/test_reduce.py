"""`reduce` on MLIR's own dialects, through the prebuilt mlir-opt."""

import signal

import pytest
from support.checkout import Checkout
from support.harness import ROOT, processes_mentioning, run, wait_until

FILLER = "".join(
    f"func.func @f{index}(%a: i32) -> i32 {{\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}}\n"
    for index in range(20)
)
BRANCHES = """\
func.func @g(%a: i32, %c: i1) -> i32 {
  cf.cond_br %c, ^loop(%a : i32), ^other
^loop(%x: i32):
  %y = arith.muli %x, %a : i32
  cf.cond_br %c, ^loop(%y : i32), ^end(%y : i32)
^other:
  %z = scf.if %c -> i32 {
    %w = arith.remsi %a, %a : i32
    scf.yield %w : i32
  } else {
    scf.yield %a : i32
  }
  cf.br ^end(%z : i32)
^end(%r: i32):
  return %r : i32
}
"""
ONLY_THE_REMAINDER = """\
// RUN: mlir-opt %s | FileCheck %s

func.func @g(%arg0: i32) {
  %0 = arith.remsi %arg0, %arg0 : i32
  return
}
"""
# The pass refuses a program that frees memory by itself.
FREES = "func.func @h(%m: memref<2xf32>, %n: i32) {\n  memref.dealloc %m : memref<2xf32>\n  return\n}\n"
REFUSING_PASSES = "symbol-dce,func.func(cse,ownership-based-buffer-deallocation),canonicalize"
# The pass puts LLVM's operations into the product's body, which then fails its verifier.
PRODUCT = """\
func.func @p(%a: memref<2x2xf32>) {
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}
"""


@pytest.fixture
def here(prebuilt, tmp_path):
    (tmp_path / "my folder").mkdir()
    return Checkout(ROOT, {"TOYFORGE_TOOLCHAIN": "prebuilt"}, cwd=tmp_path / "my folder")


def call(here, content, *arguments, name="in put.mlir"):
    (here.cwd / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return ["reduce", name, "--output", "out.mlir", *arguments]


def reduced(here, content, *arguments, **options):
    here(*call(here, content, *arguments, **options)).check()
    return (here.cwd / "out.mlir").read_text()


def test_functions_blocks_and_regions_go_while_the_command_succeeds(here):
    saved = "\ufeff" + (FILLER + BRANCHES).replace("\n", "\r\n")
    assert reduced(here, saved, "--interesting", "grep -q remsi") == ONLY_THE_REMAINDER


def test_bytecode_and_the_pipeline_shrink_while_the_error_stays(here, prebuilt):
    bytecode = run(prebuilt.prefix / "bin/mlir-opt", "--emit-bytecode", stdin=FILLER + FREES).check().raw_stdout
    text = reduced(here, bytecode, "--pipeline", REFUSING_PASSES, name="in.mlirbc")
    assert "=builtin.module(func.func(ownership-based-buffer-deallocation))' | FileCheck %s\n" in text
    assert text.endswith("@h(%arg0: memref<2xf32>) {\n  memref.dealloc %arg0 : memref<2xf32>\n  return\n}\n")


def test_a_crash_reproducer_brings_its_own_pipeline(here, prebuilt):
    flags = [f"--pass-pipeline=builtin.module({REFUSING_PASSES})", "--mlir-pass-pipeline-crash-reproducer=made.mlir"]
    run(prebuilt.prefix / "bin/mlir-opt", *flags, stdin=FILLER + FREES, cwd=here.cwd).refused(1)
    text = reduced(here, (here.cwd / "made.mlir").read_text())
    assert "(func.func(ownership-based-buffer-deallocation))' | FileCheck %s\n" in text
    assert len(text.splitlines()) == 6


def test_invalid_ir_from_a_pass_is_not_traded_for_an_invalid_input(here, prebuilt):
    text = reduced(here, PRODUCT, "--", "--convert-arith-to-llvm")
    assert text.startswith("// RUN: mlir-opt %s --convert-arith-to-llvm |")
    run(prebuilt.prefix / "bin/mlir-opt", stdin=text).check()


def test_text_that_does_not_parse_shrinks_as_text(here):
    text = reduced(here, FILLER + "func.func @x() {\n  nosuch.op\n}\n" + FILLER)
    assert text.endswith("\n\nnosuch.op\n")


@pytest.mark.slow
def test_a_candidate_that_hangs_is_ended(here):
    command = 'grep -q remsi "$1" && { grep -q muli "$1" || sleep 4711; }'
    text = reduced(here, BRANCHES, "--interesting", command)
    assert (len(text.splitlines()), "muli" in text) == (7, True)
    assert not processes_mentioning("sleep 4711")


def test_ctrl_c_keeps_the_best_so_far(here):
    command = (
        'grep -q remsi "$1" && { grep -q @f0 "$1" || { test -e once && touch twice && sleep 4712; touch once; }; }'
    )
    process = here.start(*call(here, FILLER + BRANCHES, "--jobs", "1", "--interesting", command))
    wait_until((here.cwd / "twice").exists, "a smaller candidate has been taken")
    process.send_signal(signal.SIGINT)
    assert "The best so far is in out.mlir" in process.communicate()[1]
    text = (here.cwd / "out.mlir").read_text()
    assert ("remsi" in text, '"f0"' in text) == (True, False)
    wait_until(lambda: not processes_mentioning("sleep 4712"), "the command has ended")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--pipeline", "cse"], "neither a crash nor an error"),
        (["--pipeline", "no-such-pass"], "cannot run these passes"),
        (["--", "--affine-loop-unroll"], "cannot run these passes"),
        (["--interesting", "false"], "does not succeed"),
    ],
)
def test_what_shows_no_failure_is_refused(here, arguments, cause):
    here(*call(here, FILLER, *arguments)).refused(2, cause)
    assert not (here.cwd / "out.mlir").exists()
