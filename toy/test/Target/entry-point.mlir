// RUN: toy-opt "%s" --toy-entry-point --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK:      llvm.func @main() -> i32
// CHECK-NEXT:   %[[ZERO:.*]] = llvm.mlir.constant(0 : i32)
// CHECK-NEXT:   llvm.return %[[ZERO]]
llvm.func internal @main() {
  llvm.return
}

// -----

// expected-error @below {{'main' starts the program, and cannot be called}}
llvm.func @main() {
  llvm.call @main() : () -> ()
  llvm.return
}
