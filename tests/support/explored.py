"""Inputs for `explore`, and the pages that it makes of them."""

from support.harness import toyforge

MATMUL = """\
func.func @product(%a: memref<4x8xf32>, %b: memref<8x4xf32>, %c: memref<4x4xf32>) {
  %unused = arith.constant 7 : i32
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<4x4xf32>)
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<8x4xf32>) outs(%c : memref<4x4xf32>)
  return
}
"""
TO_LLVM = "convert-linalg-to-affine-loops, lower-affine, convert-scf-to-cf, convert-to-llvm, canonicalize"
CALL = """\
func.func private @scale(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %five = arith.constant 5 : i32
  %y = arith.muli %same, %five : i32
  return %y : i32
}
func.func @main(%a: i32) -> i32 {
  %b = arith.muli %a, %a : i32
  %c = call @scale(%b) : (i32) -> i32
  return %c : i32
}
"""
MANY_FUNCTIONS = "".join(f"func.func @f{index}() {{ return }}\n" for index in range(1000))


def page_of_ir(folder, text, pipeline, status=0):
    (folder / "input.mlir").write_text(text)
    arguments = ["input.mlir", "--toolchain", "prebuilt", "--pipeline", pipeline, "--output", "page.html"]
    toyforge("explore", *arguments, cwd=folder).refused(status)
    return folder / "page.html"
