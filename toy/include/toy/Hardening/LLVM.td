// Hardening: skip it on a first reading. These follow `-convert-toy-to-llvm`.

include "mlir/Pass/PassBase.td"

def LimitOptimizationPass : Pass<"toy-limit-optimization", "::mlir::ModuleOp"> {
  let summary = "Mark the functions that LLVM would take too long over";
}

def AuditPass : Pass<"toy-audit", "::mlir::ModuleOp"> {
  let summary = "Report whatever is left of the toy dialect";
}
