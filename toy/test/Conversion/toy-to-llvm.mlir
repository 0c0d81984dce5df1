// RUN: toy-opt "%s" --convert-toy-to-llvm --split-input-file --verify-diagnostics | FileCheck "%s"

// One call for an element, and one that ends each row.
// CHECK-LABEL: llvm.func @main()
// CHECK:       %[[ELEMENT:.*]] = llvm.load
// CHECK-NEXT:  %[[FORMAT:.*]] = llvm.mlir.addressof @format.element
// CHECK-NEXT:  llvm.call @printf(%[[FORMAT]], %[[ELEMENT]])
// CHECK:       llvm.mlir.addressof @format.newline
// CHECK-NEXT:  llvm.call @printf
// CHECK-NOT:   llvm.call @printf
// CHECK:       llvm.return
func.func @main() {
  %grid = memref.alloc() : memref<2x3xf64>
  toy.print %grid : memref<2x3xf64>
  return
}
