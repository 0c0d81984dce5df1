"""`explore` in the terminal: Toy's own passes, and any pipeline."""

import re
import shutil
from collections import Counter

import pytest
from support.explored import MANY_FUNCTIONS
from support.harness import ROOT, SMALL_PROJECT, run, toyforge

TWO_FUNCTIONS = """\
func.func @f(%a: i32, %p: i1) -> i32 {
  %r = scf.if %p -> i32 {
    %x = arith.addi %a, %a : i32
    scf.yield %x : i32
  } else {
    %x = arith.muli %a, %a : i32
    %y = arith.muli %a, %a : i32
    %z = arith.divsi %x, %y : i32
    scf.yield %z : i32
  }
  return %r : i32
}
func.func @g() {
  %x = arith.constant 1.0 : f32
  %y = arith.constant 1.0 : f32
  affine.for %i = 0 to 8 {
    vector.print %x : f32
    vector.print %y : f32
  }
  return
}
"""

PASSES_WITHOUT_FLAGS = """
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace {
struct Stamp : mlir::PassWrapper<Stamp, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Stamp)
  void runOnOperation() override {
    mlir::Operation *module = getOperation();
    if (module->hasAttr("tally.crash"))
      __builtin_trap();
    module->setAttr("tally.stamp", mlir::UnitAttr::get(&getContext()));
    mlir::emitWarning(module->getRegion(0).front().front().getLoc(), "stamped");
  }
};
mlir::PassPipelineRegistration<> twice("stamp-twice", "", [](mlir::OpPassManager &passes) {
  passes.addPass(std::make_unique<Stamp>());
  passes.addPass(std::make_unique<Stamp>());
});
}
"""


def steps_of(result):
    return dict(re.findall(r"(?ms)^@@ (.*?) @@\n(.*?)(?=^@@|\Z)", result.stdout))


def marks(diff):
    return Counter(re.findall(r"(?m)^[-+~]", diff))


@pytest.fixture
def explore(prebuilt, tmp_path):
    def explore_text(*arguments, text=TWO_FUNCTIONS):
        (tmp_path / "my ir.mlir").write_text(text, newline="")
        return toyforge("explore", "my ir.mlir", "--toolchain", "prebuilt", *arguments, cwd=tmp_path)

    return explore_text


def test_the_diffs_of_toys_passes_are_exact(compilers):
    steps = steps_of(toyforge("explore", "examples/transpose.toy", "--no-opt").check())
    assert "cse #1: no change" in steps
    assert marks(steps["cse #2"]) == {"-": 2, "~": 2}
    assert "~        %1 = arith.mulf %0, %0 : f64  // %1 -> %0\n" in steps["cse #2"]
    # Constants move up and are renamed, and their users stay as they are.
    assert marks(steps["canonicalize #2"]) == {"+": 8, "-": 8}
    assert (marks(steps["canonicalize #3"])["+"], marks(steps["canonicalize #3"])["-"]) == (11, 179)


@pytest.mark.slow
@pytest.mark.parametrize(("chapter", "title"), [("8", "toy-apply-schedule"), ("9", "gpu-kernel-outlining")])
def test_the_later_chapters(later_compilers, chapter, title):
    steps = steps_of(toyforge("explore", "examples/product.toy", "--chapter", chapter).check())
    assert marks(steps[title])["+"] > 0
    assert steps["Output"].split() == toyforge("run", "examples/product.toy", "--chapter", chapter).stdout.split()


def test_a_nested_pass_is_one_step_for_all_functions_and_takes_options(explore):
    pipeline = "builtin.module(func.func(cse, affine-loop-tile{tile-size=4}, cse), strip-debuginfo)"
    steps = steps_of(explore("--pipeline", pipeline, text="\ufeff" + TWO_FUNCTIONS.replace("\n", "\r\n")).check())
    assert list(steps) == [
        "IR",
        "cse #1",
        "affine-loop-tile",
        "cse #2: no change",
        "strip-debuginfo: only locations changed",
    ]
    assert re.findall(r"(?m)^([-+~]).*?(\w+\.[a-z]+)", steps["cse #1"]) == [
        ("-", "arith.muli"),
        ("~", "arith.divsi"),
        ("-", "arith.constant"),
        ("~", "vector.print"),
    ]
    assert re.search(r"(?m)^\+.* step 4", steps["affine-loop-tile"])
    assert "arith.muli" not in steps["affine-loop-tile"]


def test_a_pass_that_another_runs_is_shown_inside_it(explore):
    steps = steps_of(explore("--", "--inline").check())
    assert list(steps)[:3] == ["IR", "inline", "canonicalize, inside inline"]
    assert steps["inline"] == steps["canonicalize, inside inline"]


def test_a_removed_operation_is_not_taken_for_a_new_one_that_looks_alike(explore):
    text = """func.func private @square(%x: i32) -> i32 {
      %y = arith.muli %x, %x : i32
      return %y : i32
    }
    func.func @main(%a: i32) -> i32 {
      %b = call @square(%a) : (i32) -> i32
      %unused = arith.muli %b, %a : i32
      return %b : i32
    }"""
    inlined = steps_of(explore("--pipeline", "inline", text=text).check())["inline"]
    assert re.findall(r"(?m)^(.).*arith\.muli", inlined) == ["-", "-", "+"]


def test_a_failing_pass_is_named_with_its_function_and_line(explore):
    text = "func.func @fine() { return }\nfunc.func @loop() {\n  cf.br ^again\n^again:\n  cf.br ^again\n}\n"
    result = explore("--pipeline", "func.func(cse, ownership-based-buffer-deallocation), inline", text=text)
    result.refused(1, "my ir.mlir:2:1: error: ", "Stopped in ownership-based-buffer-deallocation, on @loop")
    assert list(steps_of(result)) == ["IR", "cse: no change", "ownership-based-buffer-deallocation: failed"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--pipeline", "canonicalise"], 2, "Did you mean canonicalize?"),
        (["--pipeline", "cse{depth=1}"], 2, "no such option depth"),
        (["--pipeline", "func.func(cse"], 2, "unbalanced parentheses"),
        (["--pipeline", "affine-loop-tile"], 2, "did you intend to nest?"),
        (["--pipeline", "cse", "--no-opt"], 2, "--no-opt is for"),
        (["--pipeline", "cse", "--", "--split-input-file"], 2, "dumps of one program"),
        (["--pipeline", "gpu.module(cse)"], 0, "no pass ran"),
    ],
)
def test_a_wrong_pipeline(explore, arguments, status, words):
    explore(*arguments).refused(status, words)


def test_input_that_the_tool_cannot_take(explore):
    text = '\n"my.op"() {at = loc("kept":1:1)} : () -> () loc("other.c":9:9)'
    explore("--pipeline", "cse", text=text).refused(1, "my ir.mlir:2:", "unregistered dialect")
    allowed = explore("--pipeline", "cse", "--", "--allow-unregistered-dialect", text=text).check()
    assert '"my.op"() {at = loc("kept":1:1)} : () -> ()\n' in allowed.stdout
    toyforge("explore", "examples/first.toy", "--pipeline", "cse").refused(2, "takes IR")


def test_a_step_in_a_large_module_shows_only_what_has_changed(explore):
    text = MANY_FUNCTIONS + "func.func @unused() {\n  %0 = arith.constant 4711 : i32\n  return\n}\n"
    step = list(steps_of(explore("--pipeline", "func.func(cse)", text=text).check()).values())[-1]
    (change,) = re.findall(r"(?m)^[-+] .*", step)
    assert re.match(r"-.*arith.constant 4711", change)
    assert "@f500" not in step


@pytest.mark.parametrize(("used", "removed"), [("%x", 1), ("%y", 0)])
def test_of_two_equal_constants_in_a_large_module_the_right_one_is_removed(explore, used, removed):
    body = f"  %x = arith.constant 1 : i32\n  %y = arith.constant 1 : i32\n  return {used} : i32\n"
    text = MANY_FUNCTIONS + f"func.func @twice() -> i32 {{\n{body}}}\n"
    step = list(steps_of(explore("--pipeline", "func.func(cse)", text=text).check()).values())[-1]
    assert re.findall(r"(?m)^(.).*arith.constant", step).index("-") == removed


def test_a_pass_that_fails_in_a_large_module_names_its_function(explore):
    frees = "func.func @frees(%m: memref<2xf32>) {\n  memref.dealloc %m : memref<2xf32>\n  return\n}\n"
    result = explore("--pipeline", "func.func(ownership-based-buffer-deallocation)", text=MANY_FUNCTIONS + frees)
    result.refused(1, "my ir.mlir:1002:3: error:", "Stopped in ownership-based-buffer-deallocation", ", on @frees")
    assert [title.rpartition(": ")[2] for title in steps_of(result)] == ["IR", "no change", "failed"]


def test_toys_dialect_goes_to_toy_opt(compilers, tmp_path):
    run(compilers.path(7), "-emit=bytecode", "-o", tmp_path / "ir.mlirbc", ROOT / "examples/transpose.toy").check()
    steps = steps_of(toyforge("explore", tmp_path / "ir.mlirbc", "--pipeline", "inline").check())
    assert re.search(r"(?m)^-.*toy\.generic_call", steps["inline"])


def test_a_projects_own_passes_without_names_and_one_that_crashes(toolchain, tmp_path):
    project = shutil.copytree(SMALL_PROJECT, tmp_path / "tally")
    with (project / "tally-opt/tally-opt.cpp").open("a") as source:
        source.write(PASSES_WITHOUT_FLAGS)
    result = toyforge("explore", "Dialect/mark.mlir", "--pipeline", "stamp-twice", cwd=project / "test").check()
    assert list(steps_of(result)) == ["IR", "Stamp #1", "Stamp #2: no change"]
    assert result.stderr.count("mark.mlir:4:1: warning: stamped") == 2

    (tmp_path / "crash.mlir").write_text("module attributes {tally.crash} {}")
    crashed = toyforge("explore", tmp_path / "crash.mlir", "--pipeline", "stamp-twice", cwd=project)
    crashed.refused(1, "tally-opt ended with status 13", "Stopped in Stamp")
