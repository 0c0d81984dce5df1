#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"

#include "Tally/TallyOpsDialect.h.inc"

#define GET_OP_CLASSES
#include "Tally/TallyOps.h.inc"
