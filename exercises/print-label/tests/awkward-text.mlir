// RUN: toyc -emit=jit "%s" | FileCheck "%s" --match-full-lines

toy.func @main() {
  %one = toy.constant dense<5.0> : tensor<1x1xf64>
  // CHECK:      100%% of %d
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "100%% of %d"} : tensor<1x1xf64>
  // The module has symbols of these names.
  // CHECK-NEXT: main
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "main"} : tensor<1x1xf64>
  // CHECK-NEXT: format.element
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "format.element"} : tensor<1x1xf64>
  // CHECK-NEXT: newline
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "newline"} : tensor<1x1xf64>
  // CHECK-NEXT: element
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "element"} : tensor<1x1xf64>
  // These differ only in what a symbol's name might leave out.
  // CHECK-NEXT: a + b
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "a + b"} : tensor<1x1xf64>
  // CHECK-NEXT: a * b
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "a * b"} : tensor<1x1xf64>
  // CHECK-NEXT: A * B
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "A * B"} : tensor<1x1xf64>
  // CHECK-NEXT: "größe" \n
  // CHECK-NEXT: in two lines
  // CHECK-NEXT: 5.000000
  toy.print %one {label = "\"größe\" \\n\nin two lines"} : tensor<1x1xf64>
  toy.return
}
