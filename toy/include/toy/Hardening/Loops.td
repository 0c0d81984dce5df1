// Hardening: skip it on a first reading.

include "mlir/Pass/PassBase.td"

def SplitMainPass : Pass<"toy-split-main", "::mlir::ModuleOp"> {
  let summary = "Cut a very long main into parts, and free its buffers early";
  let description = [{
    It takes `main` as `-convert-toy-to-affine` leaves it, and does not change
    any other. It fails if the buffers in use at one time are still too large.
  }];
}
