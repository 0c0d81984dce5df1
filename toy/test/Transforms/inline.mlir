// MLIR's own inliner does the work. `toy-inline` is a pipeline around it.
// RUN: toy-opt "%s" --inline | FileCheck "%s"
// RUN: toy-opt "%s" --toy-inline | FileCheck "%s"

// CHECK-NOT:   @pass_on
// CHECK-LABEL: @arguments_are_cast
// CHECK-NEXT:    %[[ANY:.*]] = toy.cast %arg0 : tensor<7xf64> to tensor<*xf64>
// CHECK-NEXT:    toy.print %[[ANY]]
toy.func private @pass_on(%x: tensor<*xf64>) -> tensor<*xf64> {
  toy.return %x : tensor<*xf64>
}
toy.func @arguments_are_cast(%x: tensor<7xf64>) {
  %y = toy.generic_call @pass_on(%x) : (tensor<7xf64>) -> tensor<*xf64>
  toy.print %y : tensor<*xf64>
  toy.return
}
