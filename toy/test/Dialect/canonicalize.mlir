// RUN: toy-opt "%s" --canonicalize --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK-LABEL: @inner_transpose_has_another_user
// CHECK-NEXT:    %[[INNER:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    toy.print %[[INNER]]
// CHECK-NEXT:    toy.print %arg0
toy.func @inner_transpose_has_another_user(%x: tensor<*xf64>) {
  %once = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %twice = toy.transpose(%once : tensor<*xf64>) to tensor<*xf64>
  toy.print %once : tensor<*xf64>
  toy.print %twice : tensor<*xf64>
  toy.return
}

// -----

// CHECK-LABEL: @reshapes_that_cancel
// CHECK-NEXT:    toy.print %arg0
toy.func @reshapes_that_cancel(%x: tensor<8xf64>) {
  %grid = toy.reshape(%x : tensor<8xf64>) to tensor<2x4xf64>
  %row = toy.reshape(%grid : tensor<2x4xf64>) to tensor<8xf64>
  toy.print %row : tensor<8xf64>
  toy.return
}

// -----

// CHECK-LABEL: @a_literal_takes_the_shape
// CHECK-NEXT:    %[[GRID:.*]] = toy.constant dense<{{.*}}> : tensor<2x1xf64>
// CHECK-NEXT:    toy.print %[[GRID]]
toy.func @a_literal_takes_the_shape() {
  %row = toy.constant dense<[3.0, 5.0]> : tensor<2xf64>
  %grid = toy.reshape(%row : tensor<2xf64>) to tensor<2x1xf64>
  toy.print %grid : tensor<2x1xf64>
  toy.return
}

// -----

toy.func @a_wrong_reshape_is_not_hidden() {
  %row = toy.constant dense<[3.0, 5.0]> : tensor<2xf64>
  %once = toy.transpose(%row : tensor<2xf64>) to tensor<*xf64>
  %twice = toy.transpose(%once : tensor<*xf64>) to tensor<*xf64>
  // expected-error @below {{cannot reshape 2 elements into 3}}
  %wrong = toy.reshape(%twice : tensor<*xf64>) to tensor<3xf64>
  toy.print %wrong : tensor<3xf64>
  toy.return
}
