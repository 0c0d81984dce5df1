// RUN: toyc -emit=jit "%s" | FileCheck "%s" --match-full-lines
// RUN: toyc -emit=jit -opt "%s" | FileCheck "%s" --match-full-lines

toy.func @main() {
  %m = toy.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %one = toy.constant dense<5.0> : tensor<1x1xf64>
  // CHECK:      the total
  // CHECK-NEXT: 1.000000 2.000000
  // CHECK-NEXT: 3.000000 4.000000
  toy.print %m {label = "the total"} : tensor<2x2xf64>
  // CHECK-NEXT: 5.000000
  toy.print %one : tensor<1x1xf64>
  // CHECK-NEXT: the other
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "the other"} : tensor<1x1xf64>
  // CHECK-NEXT: the total
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "the total"} : tensor<1x1xf64>
  // CHECK-EMPTY:
  // CHECK-NEXT: 5.000000
  toy.print %one {label = ""} : tensor<1x1xf64>
  toy.return
}
