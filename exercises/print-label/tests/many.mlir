// RUN: toyc -emit=jit "%s" | FileCheck "%s" --match-full-lines

// A program with this many prints shares their code. Each keeps its label.
toy.func @main() {
  %one = toy.constant dense<5.0> : tensor<1x1xf64>
  // CHECK: number 1
  toy.print %one {label = "number 1"} : tensor<1x1xf64>
  // CHECK: number 2
  toy.print %one {label = "number 2"} : tensor<1x1xf64>
  // CHECK: number 3
  toy.print %one {label = "number 3"} : tensor<1x1xf64>
  // CHECK: number 4
  toy.print %one {label = "number 4"} : tensor<1x1xf64>
  // CHECK: number 5
  toy.print %one {label = "number 5"} : tensor<1x1xf64>
  // CHECK: number 6
  toy.print %one {label = "number 6"} : tensor<1x1xf64>
  // CHECK: number 7
  toy.print %one {label = "number 7"} : tensor<1x1xf64>
  // CHECK: number 8
  toy.print %one {label = "number 8"} : tensor<1x1xf64>
  // CHECK: number 9
  toy.print %one {label = "number 9"} : tensor<1x1xf64>
  // CHECK: number 10
  toy.print %one {label = "number 10"} : tensor<1x1xf64>
  // CHECK: number 11
  toy.print %one {label = "number 11"} : tensor<1x1xf64>
  // CHECK: number 12
  toy.print %one {label = "number 12"} : tensor<1x1xf64>
  // CHECK: number 13
  toy.print %one {label = "number 13"} : tensor<1x1xf64>
  // CHECK: number 14
  toy.print %one {label = "number 14"} : tensor<1x1xf64>
  // CHECK: number 15
  toy.print %one {label = "number 15"} : tensor<1x1xf64>
  // CHECK: number 16
  toy.print %one {label = "number 16"} : tensor<1x1xf64>
  // CHECK: number 17
  toy.print %one {label = "number 17"} : tensor<1x1xf64>
  toy.return
}
