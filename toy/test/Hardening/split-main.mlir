// RUN: toy-opt "%s" --convert-toy-to-affine --toy-split-main --split-input-file --verify-diagnostics | FileCheck "%s"

// Each buffer is freed as soon as the part that reads it last has run.
// CHECK-LABEL: func.func @main()
// CHECK-NEXT:    %[[ONES:.*]] = memref.alloc()
// CHECK-NEXT:    call @main.part0(%[[ONES]])
// CHECK-NEXT:    %[[TWOS:.*]] = memref.alloc()
// CHECK-NEXT:    call @main.part1(%[[ONES]], %[[TWOS]])
// CHECK-NEXT:    memref.dealloc %[[ONES]]
toy.func @main() {
  %ones = toy.constant dense<1.0> : tensor<8192x8192xf64>
  %twos = toy.add %ones, %ones : tensor<8192x8192xf64>
  toy.print %twos : tensor<8192x8192xf64>
  toy.return
}

// -----

// The constant is used on both sides of any cut, so there is none.
// CHECK-LABEL: func.func @main()
// CHECK-NOT:     call
func.func @main() {
  %one = arith.constant 1.0 : f64
  %large = memref.alloc() : memref<8192x8192xf64>
  affine.store %one, %large[0, 0] : memref<8192x8192xf64>
  affine.store %one, %large[1, 1] : memref<8192x8192xf64>
  return
}
