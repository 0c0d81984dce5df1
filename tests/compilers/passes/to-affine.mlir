// FLAGS: --toy-to-affine

// CHECK-LABEL: func.func @main
// CHECK:         affine.for %[[I:.*]] = 0 to 4
// CHECK-NEXT:      affine.load %{{.*}} floordiv 2{{.*}} mod 2] : memref<2x2xf64>
toy.func @main() {
  %one = toy.constant dense<1.0> : tensor<2x2xf64>
  %two = toy.add %one, %one : tensor<2x2xf64>
  %flat = toy.reshape(%two : tensor<2x2xf64>) to tensor<4xf64>
  toy.print %flat : tensor<4xf64>
  toy.return
}

// -----

toy.func @main() {
  %one = toy.constant dense<1.0> : tensor<f64>
  // expected-error @below {{has no shape yet}}
  %two = toy.add %one, %one : (tensor<f64>, tensor<f64>) -> tensor<*xf64>
  toy.return
}
