// RUN: toyc -emit=mlir -o - "%s" | toyc -x mlir -emit=mlir -o - | FileCheck "%s"

!frames = !toy.array<tensor<2x2xf64>, 3>

// CHECK: @keep(%arg0: !toy.array<tensor<2x2xf64>, 3>) -> !toy.array<tensor<2x2xf64>, 3>
toy.func @keep(%frames: !frames) -> !frames {
  toy.return %frames : !frames
}

// CHECK: toy.generic_call @keep(%arg0) : (!toy.array<tensor<2x2xf64>, 3>) -> !toy.array<tensor<2x2xf64>, 3>
toy.func @pass_on(%frames: !frames) {
  %same = toy.generic_call @keep(%frames) : (!frames) -> !frames
  toy.return
}

// CHECK: @nested(%arg0: !toy.array<!toy.array<tensor<*xf64>, 1>, 2>, %arg1: !toy.array<!toy.struct<tensor<*xf64>>, 4>)
toy.func @nested(%grid: !toy.array<!toy.array<tensor<*xf64>, 1>, 2>, %boxes: !toy.array<!toy.struct<tensor<*xf64>>, 4>) {
  toy.return
}
