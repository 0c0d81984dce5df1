// RUN: toy-opt "%s" --split-input-file --verify-diagnostics

toy.func @no_rows(%x: tensor<4x5xf64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from 2 to 2 : tensor<4x5xf64> -> tensor<1x5xf64>
  toy.return
}

// -----

toy.func @backwards_without_a_shape(%x: tensor<*xf64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from 3 to 1 : tensor<*xf64> -> tensor<2x5xf64>
  toy.return
}

// -----

toy.func @negative_begin(%x: tensor<4x5xf64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from -1 to 1 : tensor<4x5xf64> -> tensor<2x5xf64>
  toy.return
}

// -----

toy.func @both_negative(%x: tensor<*xf64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from -3 to -1 : tensor<*xf64> -> tensor<2x5xf64>
  toy.return
}

// -----

toy.func @negative_end(%x: tensor<4x5xf64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from 1 to -1 : tensor<4x5xf64> -> tensor<2x5xf64>
  toy.return
}

// -----

toy.func @a_scalar(%x: tensor<f64>) {
  // expected-error @below {{cannot take rows of a scalar}}
  %rows = toy.rows %x from 0 to 1 : tensor<f64> -> tensor<1xf64>
  toy.return
}

// -----

toy.func @one_too_far(%x: tensor<4x5xf64>) {
  // expected-error @below {{reads past the last row}}
  %rows = toy.rows %x from 3 to 5 : tensor<4x5xf64> -> tensor<2x5xf64>
  toy.return
}

// -----

// Of two mistakes, the earlier one in the task's table is reported.
toy.func @backwards_in_a_scalar(%x: tensor<f64>) {
  // expected-error @below {{needs 0 <= begin < end}}
  %rows = toy.rows %x from 1 to 0 : tensor<f64> -> tensor<1xf64>
  toy.return
}

// -----

toy.func @too_far_and_another_shape(%x: tensor<4x5xf64>) {
  // expected-error @below {{reads past the last row}}
  %rows = toy.rows %x from 3 to 5 : tensor<4x5xf64> -> tensor<1x7xf64>
  toy.return
}
