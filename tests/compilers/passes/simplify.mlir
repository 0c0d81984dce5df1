// FLAGS: --pass-pipeline=builtin.module(toy.func(canonicalize))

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

// CHECK-LABEL: @a_wrong_reshape_is_not_hidden
// CHECK-NEXT:    to tensor<5xf64>
toy.func @a_wrong_reshape_is_not_hidden(%x: tensor<8xf64>) {
  %wrong = toy.reshape(%x : tensor<8xf64>) to tensor<5xf64>
  %row = toy.reshape(%wrong : tensor<5xf64>) to tensor<8xf64>
  toy.print %row : tensor<8xf64>
  toy.return
}

// -----

// CHECK-LABEL: @an_access_waits_for_its_shape
// CHECK:         toy.struct_access
toy.func @an_access_waits_for_its_shape() {
  %s = toy.struct_constant [dense<3.0> : tensor<5xf64>] : !toy.struct<tensor<*xf64>>
  %field = toy.struct_access %s[0] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
  toy.print %field : tensor<*xf64>
  toy.return
}
