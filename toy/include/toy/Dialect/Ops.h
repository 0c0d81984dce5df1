// The C++ classes of Toy's operations, as generated from Ops.td.

#pragma once

#include "toy/Dialect/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace toy {
/// Whether no operand's shape contradicts the result's.
bool operandsMatchResult(mlir::Operation *op);
} // namespace toy

#define GET_OP_CLASSES
#include "toy/Dialect/Ops.h.inc"
