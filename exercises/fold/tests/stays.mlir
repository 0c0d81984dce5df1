// RUN: toy-opt "%s" --canonicalize | FileCheck "%s"

// CHECK-LABEL: @zero_changes_minus_zero
// CHECK:         %[[KEPT:.*]] = toy.add
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @zero_changes_minus_zero(%x: tensor<2xf64>) {
  %c = toy.constant dense<0.0> : tensor<2xf64>
  %y = toy.add %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @zero_times_nan_is_nan
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @zero_times_nan_is_nan(%x: tensor<2xf64>) {
  %c = toy.constant dense<0.0> : tensor<2xf64>
  %y = toy.mul %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @one_is_for_products
// CHECK:         %[[KEPT:.*]] = toy.add
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @one_is_for_products(%x: tensor<2xf64>) {
  %c = toy.constant dense<1.0> : tensor<2xf64>
  %y = toy.add %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @minus_zero_is_for_sums
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @minus_zero_is_for_sums(%x: tensor<2xf64>) {
  %c = toy.constant dense<-0.0> : tensor<2xf64>
  %y = toy.mul %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @nearly_one
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @nearly_one(%x: tensor<2xf64>) {
  %c = toy.constant dense<1.0000000000000002> : tensor<2xf64>
  %y = toy.mul %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @only_the_first_is_one
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @only_the_first_is_one(%x: tensor<2xf64>) {
  %c = toy.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %y = toy.mul %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @two_kinds_of_zero
// CHECK:         %[[KEPT:.*]] = toy.add
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @two_kinds_of_zero(%x: tensor<2xf64>) {
  %c = toy.constant dense<[-0.0, 0.0]> : tensor<2xf64>
  %y = toy.add %c, %x : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @the_result_has_another_type
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @the_result_has_another_type(%x: tensor<*xf64>) {
  %c = toy.constant dense<1.0> : tensor<2xf64>
  %y = toy.mul %x, %c : (tensor<*xf64>, tensor<2xf64>) -> tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @the_operand_may_not_fit
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @the_operand_may_not_fit(%x: tensor<*xf64>) {
  %c = toy.constant dense<1.0> : tensor<2xf64>
  %y = toy.mul %x, %c : (tensor<*xf64>, tensor<2xf64>) -> tensor<*xf64>
  toy.print %y : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @the_shapes_clash
// CHECK:         %[[KEPT:.*]] = toy.mul
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @the_shapes_clash(%x: tensor<2xf64>) {
  %c = toy.constant dense<1.0> : tensor<3xf64>
  %y = toy.mul %c, %x : (tensor<3xf64>, tensor<2xf64>) -> tensor<*xf64>
  toy.print %y : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @the_shapes_of_a_sum_may_clash
// CHECK:         %[[KEPT:.*]] = toy.add
// CHECK-NEXT:    toy.print %[[KEPT]]
toy.func @the_shapes_of_a_sum_may_clash(%x: tensor<*xf64>) {
  %c = toy.constant dense<-0.0> : tensor<2xf64>
  %y = toy.add %c, %x : (tensor<2xf64>, tensor<*xf64>) -> tensor<*xf64>
  toy.print %y : tensor<*xf64>
  toy.return
}

// CHECK-LABEL: @other_constants
// CHECK:         toy.add
// CHECK:         toy.mul
toy.func @other_constants() {
  %c = toy.constant dense<2.0> : tensor<2xf64>
  %sum = toy.add %c, %c : tensor<2xf64>
  %product = toy.mul %c, %c : tensor<2xf64>
  toy.print %sum : tensor<2xf64>
  toy.print %product : tensor<2xf64>
  toy.return
}
