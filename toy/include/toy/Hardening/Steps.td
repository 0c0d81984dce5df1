// Hardening: skip it on a first reading. A step is one linalg operation, with
// the fill that it starts from.

include "mlir/Pass/PassBase.td"

def OutlineStepsPass : Pass<"toy-outline-steps", "::mlir::ModuleOp"> {
  let summary = "Turn each step of a long function into a call";
  let description = [{
    It follows `-toy-to-linalg`. Equal steps share one function.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def OutlineLoopsPass : Pass<"toy-outline-loops", "::mlir::ModuleOp"> {
  let summary = "Where a function has many nests of loops, make a call of each";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def HoistScratchPass : Pass<"toy-hoist-scratch", "::mlir::ModuleOp"> {
  let summary = "Have its callers allocate a private function's buffers";
  let description = [{
    An exported function can then check for all of its memory before it starts.
  }];
}
