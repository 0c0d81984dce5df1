// RUN: toy-opt "%s" --toy-audit --split-input-file --verify-diagnostics | FileCheck "%s"

// CHECK: llvm.func @clean
llvm.func @clean() attributes {note = [{deep = tuple<f64>}]}

// -----

// expected-error @below {{still holds '!toy.struct<>'}}
llvm.func @in_an_attribute() attributes {note = [{deep = tensor<1xf64, [tuple<!toy.struct<>>]>}]}

// -----

// expected-error @below {{still holds '!toy.struct<>'}}
%0 = builtin.unrealized_conversion_cast to tuple<i1, tuple<!toy.struct<>>>

// -----

func.func @an_operation(%buffer: memref<1xf64>) {
  // expected-error @below {{is left after lowering}}
  toy.print %buffer : memref<1xf64>
  return
}
