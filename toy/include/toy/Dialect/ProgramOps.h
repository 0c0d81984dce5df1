// The C++ classes that are generated from ProgramOps.td. A file that needs only
// these is not compiled again when an operation is added to Ops.td.

#pragma once

#include "toy/Dialect/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "toy/Dialect/ProgramOps.h.inc"
