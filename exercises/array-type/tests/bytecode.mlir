// RUN: toyc -emit=bytecode "%s" | toyc -emit=mlir -o - | FileCheck "%s"

// CHECK: @saved(%arg0: !toy.array<!toy.struct<tensor<*xf64>>, 300>, %arg1: !toy.struct<tensor<2xf64>>)
toy.func @saved(%boxes: !toy.array<!toy.struct<tensor<*xf64>>, 300>, %box: !toy.struct<tensor<2xf64>>) {
  toy.return
}

// CHECK: @long(%arg0: !toy.array<!toy.array<tensor<2xf64>, 100000>, 2>)
toy.func @long(%grid: !toy.array<!toy.array<tensor<2xf64>, 100000>, 2>) {
  toy.return
}
