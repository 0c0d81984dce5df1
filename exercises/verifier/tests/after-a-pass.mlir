// RUN: toy-opt "%s" --toy-infer-shapes --verify-diagnostics

// This is valid when it is read. The mistake shows once the transpose has a shape.
toy.func @found_later(%m: tensor<5x2xf64>) {
  %wide = toy.transpose(%m : tensor<5x2xf64>) to tensor<*xf64>
  // expected-error @below {{reads past the last row}}
  %rows = toy.rows %wide from 1 to 4 : tensor<*xf64> -> tensor<3x5xf64>
  toy.print %rows : tensor<3x5xf64>
  toy.return
}
