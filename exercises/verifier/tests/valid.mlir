// RUN: toyc -emit=mlir -o - "%s" | FileCheck "%s"

// CHECK-COUNT-6: toy.rows
toy.func @valid(%m: tensor<4x5xf64>, %v: tensor<4xf64>, %cube: tensor<4x5x6xf64>, %any: tensor<*xf64>) {
  %middle = toy.rows %m from 1 to 3 : tensor<4x5xf64> -> tensor<2x5xf64>
  %all = toy.rows %m from 0 to 4 : tensor<4x5xf64> -> tensor<4x5xf64>
  %last = toy.rows %v from 3 to 4 : tensor<4xf64> -> tensor<1xf64>
  %planes = toy.rows %cube from 0 to 2 : tensor<4x5x6xf64> -> tensor<2x5x6xf64>
  %far = toy.rows %any from 70 to 73 : tensor<*xf64> -> tensor<3x9xf64>
  %flat = toy.rows %any from 0 to 2 : tensor<*xf64> -> tensor<2xf64>
  toy.return
}
