// Hardening: skip it on a first reading. The first of these comes before
// `-convert-toy-to-llvm`, and the others follow it.

include "mlir/Pass/PassBase.td"

def SharePrintsPass : Pass<"toy-share-prints", "::mlir::ModuleOp"> {
  let summary = "Where there are many prints, make one function for each shape";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LimitOptimizationPass : Pass<"toy-limit-optimization", "::mlir::ModuleOp"> {
  let summary = "Mark the functions that LLVM would take too long over";
}

def AuditPass : Pass<"toy-audit", "::mlir::ModuleOp"> {
  let summary = "Report whatever is left of the toy dialect";
}
