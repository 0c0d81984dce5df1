// RUN: toy-opt "%s" --toy-isolate-main --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK-NOT: @other
// CHECK:     toy.func @main
toy.func @other(%any: tensor<*xf64>) {
  toy.return
}
toy.func @main() {
  toy.return
}

// -----

toy.func @other() {
  toy.return
}
toy.func @main() {
  // expected-error @below {{must be inlined before lowering}}
  toy.generic_call @other() : () -> ()
  toy.return
}
