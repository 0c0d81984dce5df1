// REQUIRES: linalg
// RUN: toy-opt "%s" --toy-widen-sums | FileCheck "%s"

// CHECK-LABEL: func.func @seven_columns
// CHECK:         %[[SUM:.*]] = scf.for {{.*}} -> (vector<6x8xf64>)
// CHECK:           vector.outerproduct {{.*}} : vector<6xf64>, vector<8xf64>
// CHECK:         vector.extract_strided_slice %[[SUM]] {{.*}} to vector<6x7xf64>
func.func @seven_columns(%n: index, %a: vector<6xf64>, %b: vector<7xf64>, %c: vector<6x7xf64>) -> vector<6x7xf64> {
  %total = scf.for %k = %n to %n step %n iter_args(%sum = %c) -> vector<6x7xf64> {
    %next = vector.outerproduct %a, %b, %sum : vector<6xf64>, vector<7xf64>
    scf.yield %next : vector<6x7xf64>
  }
  return %total : vector<6x7xf64>
}

// CHECK-LABEL: func.func @another_user
// CHECK-NOT:     8xf64
func.func @another_user(%n: index, %a: vector<6xf64>, %b: vector<7xf64>, %c: vector<6x7xf64>) {
  %total = scf.for %k = %n to %n step %n iter_args(%sum = %c) -> vector<6x7xf64> {
    %next = vector.outerproduct %a, %b, %sum : vector<6xf64>, vector<7xf64>
    vector.print %next : vector<6x7xf64>
    scf.yield %next : vector<6x7xf64>
  }
  return
}
