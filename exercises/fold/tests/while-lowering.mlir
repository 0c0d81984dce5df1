// RUN: toy-opt "%s" --convert-toy-to-affine | FileCheck "%s" --implicit-check-not=arith.mulf --implicit-check-not=arith.addf

// A conversion tries an operation's fold before its own patterns.
// CHECK: toy.print
toy.func @main() {
  %x = toy.constant dense<[3.0, 4.0]> : tensor<2xf64>
  %ones = toy.constant dense<1.0> : tensor<2xf64>
  %zeros = toy.constant dense<-0.0> : tensor<2xf64>
  %y = toy.mul %x, %ones : tensor<2xf64>
  %z = toy.add %zeros, %y : tensor<2xf64>
  toy.print %z : tensor<2xf64>
  toy.return
}
