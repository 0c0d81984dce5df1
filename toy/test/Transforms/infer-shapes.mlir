// RUN: toy-opt "%s" --toy-infer-shapes --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK-LABEL: @one_known_operand_is_enough
// CHECK-NEXT:    -> tensor<2x5x7xf64>
// CHECK-NEXT:    to tensor<7x5x2xf64>
toy.func @one_known_operand_is_enough(%any: tensor<*xf64>, %known: tensor<2x5x7xf64>) {
  %sum = toy.add %any, %known : (tensor<*xf64>, tensor<2x5x7xf64>) -> tensor<*xf64>
  %flipped = toy.transpose(%sum : tensor<*xf64>) to tensor<*xf64>
  toy.return
}

// -----

toy.func @clash(%a: tensor<5xf64>, %b: tensor<7xf64>) {
  // expected-error @below {{not 5 and 7}}
  %product = toy.mul %a, %b : (tensor<5xf64>, tensor<7xf64>) -> tensor<*xf64>
  toy.return
}
