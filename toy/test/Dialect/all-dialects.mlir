// toy-opt reads any of MLIR's dialects, and has their passes.
// REQUIRES: all-dialects
// RUN: toy-opt "%s" --linalg-generalize-named-ops --inline | FileCheck "%s"

func.func private @clear(%row: tensor<8xf64>) -> tensor<8xf64> {
  %zero = arith.constant 0.0 : f64
  %zeros = linalg.fill ins(%zero : f64) outs(%row : tensor<8xf64>) -> tensor<8xf64>
  return %zeros : tensor<8xf64>
}

// CHECK-NOT:   @clear
// CHECK-LABEL: @caller
// CHECK:         linalg.generic
func.func @caller(%row: tensor<8xf64>) -> tensor<8xf64> {
  %zeros = call @clear(%row) : (tensor<8xf64>) -> tensor<8xf64>
  return %zeros : tensor<8xf64>
}
