// Hardening: skip it on a first reading.

#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace toy {

/// Whether there is still something to bufferize. IR that was saved after that
/// step must not take it again.
bool holdsTensors(mlir::ModuleOp module);

/// The time of bufferization grows as the square of a function's length, and it
/// frees nothing before the function ends. Returns the first operation of Toy
/// that is past the limits which follow from that, or null.
mlir::Operation *findOpPastLinalgLimits(mlir::ModuleOp module);

inline constexpr llvm::StringLiteral linalgLimits =
    "256 operations in a function, of rank 5 and 2 GiB in all";

} // namespace toy
