// RUN: not toy-opt "%s" --toy-keep-reachable 2>&1 | FileCheck "%s" -DNAME=main
// RUN: not toy-opt "%s" --toy-keep-reachable=root=table 2>&1 | FileCheck "%s" -DNAME=table

// CHECK: error: {{.*}}no function is named '[[NAME]]'
memref.global "private" @table : memref<f64> = dense<1.0>

toy.func @other() {
  toy.return
}
