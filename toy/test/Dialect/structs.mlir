// RUN: toy-opt "%s" --canonicalize --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK-LABEL: @an_access_folds_to_its_field
// CHECK-NEXT:    %[[FIELD:.*]] = toy.constant dense<3.000000e+00> : tensor<5xf64>
// CHECK-NEXT:    toy.print %[[FIELD]]
toy.func @an_access_folds_to_its_field() {
  %s = toy.struct_constant [dense<3.0> : tensor<5xf64>] : !toy.struct<tensor<*xf64>>
  %field = toy.struct_access %s[0] : !toy.struct<tensor<*xf64>> -> tensor<5xf64>
  toy.print %field : tensor<5xf64>
  toy.return
}

// -----

// CHECK-LABEL: @an_access_waits_for_its_shape
// CHECK:         toy.struct_access
toy.func @an_access_waits_for_its_shape() {
  %s = toy.struct_constant [dense<3.0> : tensor<5xf64>] : !toy.struct<tensor<*xf64>>
  %field = toy.struct_access %s[0] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
  toy.print %field : tensor<*xf64>
  toy.return
}

// -----

// expected-error @below {{a struct cannot hold 'i32'}}
toy.func @a_wrong_field(%s: !toy.struct<i32>) {
  toy.return
}
