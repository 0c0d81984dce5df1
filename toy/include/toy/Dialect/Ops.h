// The C++ classes of Toy's operations, as generated from Ops.td.

#pragma once

#include "toy/Dialect/ProgramOps.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace toy {
/// Whether no operand's shape contradicts the result's.
bool operandsMatchResult(mlir::Operation *op);
} // namespace toy

#define GET_OP_CLASSES
#include "toy/Dialect/Ops.h.inc"
