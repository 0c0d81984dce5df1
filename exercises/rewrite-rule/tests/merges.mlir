// RUN: toyc -emit=mlir -opt -o - "%s" | FileCheck "%s"

// CHECK-LABEL: @sum_with_shapes
// CHECK-NEXT:    %[[SUM:.*]] = toy.add %arg0, %arg1 : tensor<2x3xf64>
// CHECK-NEXT:    %[[TALL:.*]] = toy.transpose(%[[SUM]] : tensor<2x3xf64>) to tensor<3x2xf64>
// CHECK-NEXT:    toy.print %[[TALL]]
toy.func @sum_with_shapes(%x: tensor<2x3xf64>, %y: tensor<2x3xf64>) {
  %0 = toy.transpose(%x : tensor<2x3xf64>) to tensor<3x2xf64>
  %1 = toy.transpose(%y : tensor<2x3xf64>) to tensor<3x2xf64>
  %2 = toy.add %0, %1 : tensor<3x2xf64>
  toy.print %2 : tensor<3x2xf64>
  toy.return
}

// CHECK-LABEL: @product_without_shapes
// CHECK-NEXT:    %[[PRODUCT:.*]] = toy.mul %arg1, %arg0 : tensor<*xf64>
// CHECK-NEXT:    %[[TURNED:.*]] = toy.transpose(%[[PRODUCT]] :
// CHECK-NEXT:    toy.print %[[TURNED]]
toy.func @product_without_shapes(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %0 = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %1 = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %2 = toy.mul %1, %0 : tensor<*xf64>
  toy.print %2 : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @only_the_result_has_a_shape
// CHECK-NEXT:    %[[SUM:.*]] = toy.add %arg0, %arg1 : {{.*}} -> tensor<2x3xf64>
// CHECK-NEXT:    toy.transpose(%[[SUM]] : tensor<2x3xf64>) to tensor<3x2xf64>
toy.func @only_the_result_has_a_shape(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %0 = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %1 = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %2 = toy.add %0, %1 : (tensor<*xf64>, tensor<*xf64>) -> tensor<3x2xf64>
  toy.print %2 : tensor<3x2xf64>
  toy.return
}

// CHECK-LABEL: @product_with_three_axes
// CHECK-NEXT:    %[[PRODUCT:.*]] = toy.mul %arg0, %arg1 : tensor<2x3x4xf64>
// CHECK-NEXT:    toy.transpose(%[[PRODUCT]] : tensor<2x3x4xf64>) to tensor<4x3x2xf64>
toy.func @product_with_three_axes(%x: tensor<2x3x4xf64>, %y: tensor<2x3x4xf64>) {
  %0 = toy.transpose(%x : tensor<2x3x4xf64>) to tensor<4x3x2xf64>
  %1 = toy.transpose(%y : tensor<2x3x4xf64>) to tensor<4x3x2xf64>
  %2 = toy.mul %0, %1 : tensor<4x3x2xf64>
  toy.print %2 : tensor<4x3x2xf64>
  toy.return
}
