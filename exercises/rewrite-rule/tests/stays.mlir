// RUN: toyc -emit=mlir -opt -o - "%s" | FileCheck "%s"

// CHECK-LABEL: @the_left_is_used_again
// CHECK-NEXT:    %[[LEFT:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    %[[RIGHT:.*]] = toy.transpose(%arg1
// CHECK-NEXT:    toy.add %[[LEFT]], %[[RIGHT]]
toy.func @the_left_is_used_again(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %left = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %right = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %both = toy.add %left, %right : tensor<*xf64>
  toy.print %both : tensor<*xf64>
  toy.print %left : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @the_right_is_used_again
// CHECK-NEXT:    %[[LEFT:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    %[[RIGHT:.*]] = toy.transpose(%arg1
// CHECK-NEXT:    toy.mul %[[LEFT]], %[[RIGHT]]
toy.func @the_right_is_used_again(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %left = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %right = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %both = toy.mul %left, %right : tensor<*xf64>
  toy.print %both : tensor<*xf64>
  toy.print %right : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @one_transpose
// CHECK-NEXT:    %[[LEFT:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    toy.add %[[LEFT]], %arg1
toy.func @one_transpose(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %left = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %both = toy.add %left, %y : tensor<*xf64>
  toy.print %both : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @the_left_of_a_product_is_used_again
// CHECK-NEXT:    %[[LEFT:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    %[[RIGHT:.*]] = toy.transpose(%arg1
// CHECK-NEXT:    toy.mul %[[LEFT]], %[[RIGHT]]
toy.func @the_left_of_a_product_is_used_again(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %left = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %right = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %both = toy.mul %left, %right : tensor<*xf64>
  toy.print %both : tensor<*xf64>
  toy.print %left : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @the_right_of_a_sum_is_used_again
// CHECK-NEXT:    %[[LEFT:.*]] = toy.transpose(%arg0
// CHECK-NEXT:    %[[RIGHT:.*]] = toy.transpose(%arg1
// CHECK-NEXT:    toy.add %[[LEFT]], %[[RIGHT]]
toy.func @the_right_of_a_sum_is_used_again(%x: tensor<*xf64>, %y: tensor<*xf64>) {
  %left = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %right = toy.transpose(%y : tensor<*xf64>) to tensor<*xf64>
  %both = toy.add %left, %right : tensor<*xf64>
  toy.print %both : tensor<*xf64>
  toy.print %right : tensor<*xf64>
  toy.return
}
