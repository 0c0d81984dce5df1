// RUN: toy-opt "%s" --convert-toy-to-affine --toy-optimize-loops --split-input-file --verify-diagnostics | FileCheck "%s"

// The sum goes straight into the product, and never through a buffer.
// CHECK:      affine.for
// CHECK:        %[[SUM:.*]] = arith.addf
// CHECK-NEXT:   arith.mulf %[[SUM]], %[[SUM]]
// CHECK-NOT:  affine.for
toy.func @main() {
  %row = toy.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %sum = toy.add %row, %row : tensor<3xf64>
  %square = toy.mul %sum, %sum : tensor<3xf64>
  toy.print %square : tensor<3xf64>
  toy.return
}
