// REQUIRES: linalg
// RUN: toy-opt "%s" --convert-toy-to-linalg | FileCheck "%s"
// RUN: toy-opt "%s" --toy-to-linalg | FileCheck "%s" --check-prefix=FUSED

// CHECK-LABEL: func.func @product(%arg0: memref<2x3xf64>, %arg1: memref<3x4xf64>, %arg2: memref<2x4xf64> {llvm.noalias})
// CHECK:         %[[ZEROS:.*]] = linalg.fill
// CHECK-NEXT:    %[[C:.*]] = linalg.matmul {{.*}} outs(%[[ZEROS]]
// CHECK-NEXT:    bufferization.materialize_in_destination %[[C]] in restrict writable %arg2
toy.func @product(%a: tensor<2x3xf64>, %b: tensor<3x4xf64>) -> tensor<*xf64> {
  %c = toy.matmul %a, %b : (tensor<2x3xf64>, tensor<3x4xf64>) -> tensor<2x4xf64>
  toy.return %c : tensor<2x4xf64>
}

// CHECK-LABEL:   @chain
// CHECK-COUNT-3:   linalg.generic
// FUSED-LABEL: @chain
// FUSED:         linalg.generic
// FUSED-NEXT:    ^bb0
// FUSED-NEXT:      arith.addf
// FUSED-NEXT:      arith.mulf
// FUSED-NOT:     linalg.generic
toy.func @chain(%a: tensor<2x3xf64>, %b: tensor<3x2xf64>) {
  %flipped = toy.transpose(%a : tensor<2x3xf64>) to tensor<3x2xf64>
  %sum = toy.add %flipped, %b : tensor<3x2xf64>
  %square = toy.mul %sum, %sum : tensor<3x2xf64>
  toy.print %square : tensor<3x2xf64>
  toy.return
}
