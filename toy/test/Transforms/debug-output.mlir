// RUN: toy-opt "%s" --toy-infer-shapes --debug-only=toy-infer-shapes 2>&1 | FileCheck "%s"
// RUN: toyc "%s" -opt -debug-only=other,toy-infer-shapes 2>&1 | FileCheck "%s"
// RUN: toyc "%s" -opt -debug-only=other 2>&1 | FileCheck "%s" --check-prefix=QUIET

// CHECK:     toy.transpose gives tensor<5x4xf64>
// QUIET-NOT: gives
toy.func @show(%x: tensor<4x5xf64>) {
  %flipped = toy.transpose(%x : tensor<4x5xf64>) to tensor<*xf64>
  toy.print %flipped : tensor<*xf64>
  toy.return
}
