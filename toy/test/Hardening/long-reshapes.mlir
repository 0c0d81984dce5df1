// RUN: toy-opt "%s" --toy-fold-long-reshapes | FileCheck "%s"

// The pair of transposes hides the literal from the reshape at first.
// CHECK-LABEL: @a_large_literal_takes_the_shape
// CHECK-NEXT:    %[[GRID:.*]] = toy.constant dense<{{.*}}> : tensor<5x13xf64>
// CHECK-NEXT:    toy.print %[[GRID]]
toy.func @a_large_literal_takes_the_shape() {
  %row = toy.constant dense<[
      1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0,
      14.0, 15.0, 16.0, 17.0, 18.0, 19.0, 20.0, 21.0, 22.0, 23.0, 24.0, 25.0, 26.0,
      27.0, 28.0, 29.0, 30.0, 31.0, 32.0, 33.0, 34.0, 35.0, 36.0, 37.0, 38.0, 39.0,
      40.0, 41.0, 42.0, 43.0, 44.0, 45.0, 46.0, 47.0, 48.0, 49.0, 50.0, 51.0, 52.0,
      53.0, 54.0, 55.0, 56.0, 57.0, 58.0, 59.0, 60.0, 61.0, 62.0, 63.0, 64.0, 65.0]> : tensor<65xf64>
  %once = toy.transpose(%row : tensor<65xf64>) to tensor<65xf64>
  %twice = toy.transpose(%once : tensor<65xf64>) to tensor<65xf64>
  %grid = toy.reshape(%twice : tensor<65xf64>) to tensor<5x13xf64>
  toy.print %grid : tensor<5x13xf64>
  toy.return
}

// CHECK-LABEL: @a_small_one_is_left_to_canonicalize
// CHECK:         toy.reshape
toy.func @a_small_one_is_left_to_canonicalize() {
  %row = toy.constant dense<[3.0, 5.0]> : tensor<2xf64>
  %grid = toy.reshape(%row : tensor<2xf64>) to tensor<2x1xf64>
  toy.print %grid : tensor<2x1xf64>
  toy.return
}
