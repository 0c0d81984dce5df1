// RUN: toy-opt "%s" --split-input-file --verify-diagnostics

toy.func @a_verifier_in_cpp(%x: tensor<4x5xf64>) {
  // expected-error @below {{the transpose of shape 4x5 cannot have shape 4x5}}
  %same = toy.transpose(%x : tensor<4x5xf64>) to tensor<4x5xf64>
  toy.return
}

// -----

toy.func @a_constraint_in_the_record() {
  // expected-error @below {{64-bit float elements attribute}}
  %single = toy.constant dense<1.0> : tensor<2xf32>
  toy.return
}

// -----

toy.func @a_trait() {
  // expected-error @below {{is not within Toy's limits: the shape 99999x99999 has more than}}
  %huge = toy.constant dense<1.0> : tensor<99999x99999xf64>
  toy.return
}

// -----

toy.func @a_symbol() {
  // expected-error @below {{calls 'ghost', which is no toy.func}}
  toy.generic_call @ghost() : () -> ()
  toy.return
}
