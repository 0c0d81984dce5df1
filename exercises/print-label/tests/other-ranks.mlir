// RUN: toyc -emit=jit "%s" | FileCheck "%s" --match-full-lines

// A scalar and a vector end no line, so the next label follows their elements.
toy.func @main() {
  %scalar = toy.constant dense<1.0> : tensor<f64>
  %vector = toy.constant dense<[2.0, 3.0]> : tensor<2xf64>
  %cube = toy.constant dense<[[[4.0]], [[5.0]]]> : tensor<2x1x1xf64>
  // CHECK:      scalar
  // CHECK-NEXT: 1.000000 vector
  // CHECK-NEXT: 2.000000 3.000000 cube
  // CHECK-NEXT: 4.000000
  // CHECK-NOT:  cube
  toy.print %scalar {label = "scalar"} : tensor<f64>
  toy.print %vector {label = "vector"} : tensor<2xf64>
  toy.print %cube {label = "cube"} : tensor<2x1x1xf64>
  toy.return
}
