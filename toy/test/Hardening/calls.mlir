// RUN: toy-opt "%s" --toy-check-calls --toy-inline-large-programs --split-input-file --verify-diagnostics | FileCheck "%s"

// A small program is left for MLIR's own inliner.
// CHECK:      toy.func @main
// CHECK-NEXT:   toy.generic_call @f0
toy.func private @f0() { toy.return }
toy.func @main() { toy.generic_call @f0() : () -> () toy.return }

// -----

// CHECK:      module
// CHECK-NEXT: toy.func @main
// CHECK-NEXT:   toy.return
toy.func private @f0() { toy.return }
toy.func private @f1() { toy.generic_call @f0() : () -> () toy.return }
toy.func private @f2() { toy.generic_call @f1() : () -> () toy.return }
toy.func private @f3() { toy.generic_call @f2() : () -> () toy.return }
toy.func private @f4() { toy.generic_call @f3() : () -> () toy.return }
toy.func private @f5() { toy.generic_call @f4() : () -> () toy.return }
toy.func private @f6() { toy.generic_call @f5() : () -> () toy.return }
toy.func private @f7() { toy.generic_call @f6() : () -> () toy.return }
toy.func private @f8() { toy.generic_call @f7() : () -> () toy.return }
toy.func @main() { toy.generic_call @f8() : () -> () toy.return }

// -----

toy.func private @even_unused() {
  // expected-error @below {{recursion is not supported}}
  toy.generic_call @even_unused() : () -> ()
  toy.return
}
