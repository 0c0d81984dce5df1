// The C++ class of the struct type, as generated from Types.td.

#pragma once

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Types.h"

#define GET_TYPEDEF_CLASSES
#include "toy/Dialect/OpsTypes.h.inc"
