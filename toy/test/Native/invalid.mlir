// REQUIRES: linalg
// RUN: toy-opt "%s" --split-input-file --verify-diagnostics

toy.func @inner_sizes_differ(%a: tensor<2x3xf64>) {
  // expected-error @below {{needs matrices of shapes MxK and KxN, not 2x3 and 2x3}}
  %c = toy.matmul %a, %a : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<*xf64>
  toy.return
}

// -----

toy.func @a_wrong_result(%a: tensor<2x2xf64>) {
  // expected-error @below {{needs a result of shape MxN}}
  %c = toy.matmul %a, %a : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<4xf64>
  toy.return
}
