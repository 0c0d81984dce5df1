// RUN: toy-opt "%s" --split-input-file --verify-diagnostics

toy.func @too_many_rows(%x: tensor<4x5xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5xf64> -> tensor<3x5xf64>
  toy.return
}

// -----

toy.func @too_many_rows_without_a_shape(%x: tensor<*xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<*xf64> -> tensor<3x5xf64>
  toy.return
}

// -----

toy.func @other_columns(%x: tensor<4x5xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5xf64> -> tensor<2x4xf64>
  toy.return
}

// -----

toy.func @another_last_axis(%x: tensor<4x5x6xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5x6xf64> -> tensor<2x5x7xf64>
  toy.return
}

// -----

toy.func @an_axis_less(%x: tensor<4x5xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5xf64> -> tensor<2xf64>
  toy.return
}

// -----

toy.func @an_axis_more(%x: tensor<4x5xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5xf64> -> tensor<2x5x1xf64>
  toy.return
}

// -----

toy.func @a_scalar_result(%x: tensor<*xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 0 to 1 : tensor<*xf64> -> tensor<f64>
  toy.return
}

// -----

toy.func @too_few_rows(%x: tensor<4x5xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5xf64> -> tensor<1x5xf64>
  toy.return
}

// -----

toy.func @as_many_elements(%x: tensor<4x5x6xf64>) {
  // expected-error @below {{cannot give shape}}
  %rows = toy.rows %x from 1 to 3 : tensor<4x5x6xf64> -> tensor<2x6x5xf64>
  toy.return
}
