// The passes that improve a program and leave it in its dialects. From each
// record mlir-tblgen writes a base class, `create...()` and the flag's
// registration. The second argument is the operation that the pass runs on.

include "mlir/Pass/PassBase.td"

def PrepareCallsPass : Pass<"toy-prepare-calls", "::mlir::ModuleOp"> {
  let summary = "Put main and the calls in the form that the inliner expects";
  let description = [{
    The inliner drops a private function that nothing calls, and leaves a call
    that has more results than its callee.
  }];
}

def ShapeInferencePass : Pass<"toy-infer-shapes", "::toy::FuncOp"> {
  let summary = "Give each tensor its shape";
  let description = [{
    Replaces `tensor<*xf64>` by the real shapes, through the ShapeInference
    interface. Shapes do not cross calls, so those are inlined first.
  }];
}
//% if affine

def IsolateMainPass : Pass<"toy-isolate-main", "::mlir::ModuleOp"> {
  let summary = "Check main, and drop the other functions of Toy";
  let description = [{
    After inlining nothing calls them, and without a call they have no shapes.
  }];
}
//% endif
