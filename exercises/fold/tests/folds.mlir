// RUN: toy-opt "%s" --canonicalize | FileCheck "%s"

// CHECK-LABEL: @product_right
// CHECK-NEXT:    toy.print %arg0
toy.func @product_right(%x: tensor<2xf64>) {
  %c = toy.constant dense<1.0> : tensor<2xf64>
  %y = toy.mul %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @product_left
// CHECK-NEXT:    toy.print %arg0
toy.func @product_left(%x: tensor<2xf64>) {
  %c = toy.constant dense<[1.0, 1.0]> : tensor<2xf64>
  %y = toy.mul %c, %x : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @sum_right
// CHECK-NEXT:    toy.print %arg0
toy.func @sum_right(%x: tensor<2xf64>) {
  %c = toy.constant dense<-0.0> : tensor<2xf64>
  %y = toy.add %x, %c : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @sum_left
// CHECK-NEXT:    toy.print %arg0
toy.func @sum_left(%x: tensor<2xf64>) {
  %c = toy.constant dense<-0.0> : tensor<2xf64>
  %y = toy.add %c, %x : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}

// CHECK-LABEL: @both_are_constants
// CHECK-NEXT:    %[[TWOS:.*]] = toy.constant dense<2.0
// CHECK-NEXT:    toy.print %[[TWOS]]
toy.func @both_are_constants() {
  %ones = toy.constant dense<1.0> : tensor<2xf64>
  %twos = toy.constant dense<2.0> : tensor<2xf64>
  %y = toy.mul %ones, %twos : tensor<2xf64>
  toy.print %y : tensor<2xf64>
  toy.return
}
