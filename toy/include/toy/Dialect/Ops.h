// The C++ classes of Toy's operations, as generated from Ops.td.

#pragma once

#include "toy/Dialect/Dialect.h"
//% if inlining
#include "toy/Dialect/Interfaces.h"
//% endif
#include "toy/Dialect/Limits.h"
//% if structs
#include "toy/Dialect/Types.h"
//% endif

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
//% if inlining
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
//% endif
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "toy/Dialect/Ops.h.inc"
