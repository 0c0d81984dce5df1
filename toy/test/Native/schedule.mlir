// REQUIRES: linalg
// RUN: toy-opt "%s" --toy-to-linalg --toy-apply-schedule="lanes=4 registers=16" --toy-bufferize | FileCheck "%s"

// Six rows and eight columns at a time, in panels of 24.
// One row and three columns are left.
// CHECK-LABEL: func.func @odd_sizes
// CHECK-DAG:     %[[PACKED:.*]] = memref.alloc() {{.*}} : memref<50x24xf64>
// CHECK-DAG:     linalg.copy ins({{.*}}) outs(%[[PACKED]]
// CHECK-DAG:     vector.outerproduct {{.*}} : vector<6xf64>, vector<8xf64>
// CHECK-DAG:     vector.outerproduct {{.*}} : vector<6xf64>, vector<3xf64>
// CHECK-DAG:     memref.dealloc %[[PACKED]]
// CHECK-NOT:     linalg.matmul
toy.func @odd_sizes(%a: tensor<25x50xf64>, %b: tensor<50x35xf64>) -> tensor<*xf64> {
  %c = toy.matmul %a, %b : (tensor<25x50xf64>, tensor<50x35xf64>) -> tensor<25x35xf64>
  toy.return %c : tensor<25x35xf64>
}
