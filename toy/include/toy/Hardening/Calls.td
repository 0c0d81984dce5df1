// Hardening: skip it on a first reading. These run ahead of MLIR's `-inline`.

include "mlir/Pass/PassBase.td"

def CheckCallsPass : Pass<"toy-check-calls", "::mlir::ModuleOp"> {
  let summary = "Refuse recursion, nested modules and runaway growth";
}

def InlineLargeProgramsPass
    : Pass<"toy-inline-large-programs", "::mlir::ModuleOp"> {
  let summary = "Inline a large program in linear time; leave a small one";
}
