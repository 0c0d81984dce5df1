// RUN: toy-opt "%s" --convert-toy-to-affine --split-input-file --verify-diagnostics | FileCheck "%s"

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

// CHECK-LABEL: func.func @parameters_become_buffers(%arg0: memref<2x5xf64>)
// CHECK-NEXT:    %[[TALL:.*]] = memref.alloc() : memref<5x2xf64>
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 5
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 2
// CHECK-NEXT:        %[[ELEMENT:.*]] = affine.load %arg0[%[[J]], %[[I]]]
// CHECK-NEXT:        affine.store %[[ELEMENT]], %[[TALL]][%[[I]], %[[J]]]
// CHECK:         toy.print %[[TALL]] : memref<5x2xf64>
// CHECK-NEXT:    memref.dealloc %[[TALL]]
// CHECK-NEXT:    return
toy.func @parameters_become_buffers(%wide: tensor<2x5xf64>) {
  %tall = toy.transpose(%wide : tensor<2x5xf64>) to tensor<5x2xf64>
  toy.print %tall : tensor<5x2xf64>
  toy.return
}

// -----

toy.func @no_pattern_takes_a_call() {
  // expected-error @below {{failed to legalize operation 'toy.generic_call'}}
  // expected-note @below {{it needs a pattern in lib/Conversion/ToyToAffine.cpp}}
  toy.generic_call @no_pattern_takes_a_call() : () -> ()
  toy.return
}

// -----

toy.func @main() {
  %one = toy.constant dense<1.0> : tensor<f64>
  // expected-error @below {{has no shape yet}}
  %two = toy.add %one, %one : (tensor<f64>, tensor<f64>) -> tensor<*xf64>
  toy.return
}
