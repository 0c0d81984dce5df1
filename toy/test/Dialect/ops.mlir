// What is printed must parse again, in the custom form and in the generic one.
// RUN: toy-opt "%s" | toy-opt | FileCheck "%s"
// RUN: toy-opt "%s" --mlir-print-op-generic | toy-opt | FileCheck "%s"

// CHECK-LABEL: toy.func @double(%arg0: tensor<4xf64>) -> tensor<4xf64>
toy.func @double(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NEXT: toy.add %arg0, %arg0 : tensor<4xf64>
  %sum = toy.add %x, %x : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  // CHECK-NEXT: toy.return %0 : tensor<4xf64>
  toy.return %sum : tensor<4xf64>
}

// CHECK-LABEL: toy.func @main()
toy.func @main() {
  // CHECK-NEXT: toy.constant dense<5.000000e-01> : tensor<f64>
  %half = toy.constant dense<0.5> : tensor<f64>
  // CHECK-NEXT: toy.reshape(%0 : tensor<f64>) to tensor<4xf64>
  %row = toy.reshape(%half : tensor<f64>) to tensor<4xf64>
  // CHECK-NEXT: toy.generic_call @double(%1) : (tensor<4xf64>) -> tensor<*xf64>
  %ones = toy.generic_call @double(%row) : (tensor<4xf64>) -> tensor<*xf64>
  // CHECK-NEXT: toy.mul %1, %2 : (tensor<4xf64>, tensor<*xf64>) -> tensor<*xf64>
  %product = toy.mul %row, %ones : (tensor<4xf64>, tensor<*xf64>) -> tensor<*xf64>
  // CHECK-NEXT: toy.print %3 : tensor<*xf64>
  toy.print %product : tensor<*xf64>
  toy.return
}
