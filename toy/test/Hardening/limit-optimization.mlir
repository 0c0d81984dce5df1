// RUN: toy-opt "%s" --convert-toy-to-llvm --toy-limit-optimization | FileCheck "%s"

// CHECK: llvm.func @rank_5(%arg0: !llvm.ptr) {
func.func @rank_5(%buffer: memref<2x2x2x2x2xf64>) {
  toy.print %buffer : memref<2x2x2x2x2xf64>
  return
}

// CHECK: llvm.func @rank_6(%arg0: !llvm.ptr) attributes {no_inline, optimize_none}
func.func @rank_6(%buffer: memref<2x2x2x2x2x2xf64>) {
  toy.print %buffer : memref<2x2x2x2x2x2xf64>
  return
}
