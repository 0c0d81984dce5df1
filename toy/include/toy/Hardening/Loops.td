// Hardening: skip it on a first reading.

include "mlir/Pass/PassBase.td"

def SinkLiteralsPass : Pass<"toy-sink-literals", "::mlir::ModuleOp"> {
  let summary = "Where there are many literals, move each to its first use";
}

def SplitMainPass : Pass<"toy-split-main", "::mlir::ModuleOp"> {
  let summary = "Cut a very long main into parts, and free its buffers early";
  let description = [{
    It takes `main` as `-convert-toy-to-affine` leaves it, and does not change
    any other. It fails if the buffers in use at one time are still too large.
  }];
}

def OptimizeLoopsPass : Pass<"toy-optimize-loops", "::mlir::func::FuncOp"> {
  let summary = "Fuse loops and forward stores, where that is safe and quick";
  let description = [{
    Runs MLIR's `-affine-loop-fusion` and `-affine-scalrep`.
  }];
}
