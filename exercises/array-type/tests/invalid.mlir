// RUN: toy-opt "%s" --split-input-file --verify-diagnostics

// expected-error @below {{an array cannot hold}}
toy.func @no_tensor(%a: !toy.array<i32, 2>) {
  toy.return
}

// -----

// expected-error @below {{an array cannot hold}}
toy.func @no_tensor_of_toy(%a: !toy.array<tensor<2xf32>, 2>) {
  toy.return
}

// -----

// expected-error @below {{an array cannot hold}}
toy.func @a_dynamic_size(%a: !toy.array<tensor<?xf64>, 2>) {
  toy.return
}

// -----

// expected-error @below {{an array cannot hold}}
toy.func @a_buffer(%a: !toy.array<memref<2xf64>, 2>) {
  toy.return
}

// -----

// expected-error @below {{an array needs at least one element}}
toy.func @empty(%a: !toy.array<tensor<2xf64>, 0>) {
  toy.return
}

// -----

// expected-error @below {{an array needs at least one element}}
toy.func @negative(%a: !toy.array<tensor<2xf64>, -1>) {
  toy.return
}

// -----

toy.func @another_length(%a: !toy.array<tensor<2xf64>, 3>) -> !toy.array<tensor<2xf64>, 4> {
  // expected-error @below {{among its results, but the function has}}
  toy.return %a : !toy.array<tensor<2xf64>, 3>
}
