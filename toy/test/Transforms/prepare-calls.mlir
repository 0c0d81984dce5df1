// RUN: toy-opt "%s" --toy-prepare-calls | FileCheck "%s"

toy.func private @nothing() {
  toy.return
}

// CHECK:      toy.func @main()
// CHECK-NEXT:   toy.generic_call @nothing() : () -> ()
toy.func private @main() {
  %unused = toy.generic_call @nothing() : () -> tensor<*xf64>
  toy.return
}
