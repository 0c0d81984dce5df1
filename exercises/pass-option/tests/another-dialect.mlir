// RUN: toy-opt "%s" --toy-keep-reachable | FileCheck "%s" --implicit-check-not=func.func

// CHECK: memref.global "private" @no_function
memref.global "private" @no_function : memref<f64> = dense<1.0>

func.func private @unused_declaration()

// CHECK: func.func private @declaration
func.func private @declaration()

// CHECK: func.func @in_a_loop
func.func @in_a_loop() {
  func.call @declaration() : () -> ()
  return
}

func.func @unused() {
  return
}

// CHECK: func.func @main
func.func @main() {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      func.call @in_a_loop() : () -> ()
    }
  }
  return
}
