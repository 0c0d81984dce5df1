#include "Tally/Tally.h"

#include "mlir/IR/Builders.h"

#include "Tally/TallyOpsDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Tally/TallyOps.cpp.inc"

void tally::TallyDialect::initialize() { addOperations<MarkOp>(); }

mlir::LogicalResult tally::MarkOp::verify() {
  if (getStrokes() > 5)
    return emitOpError("has more than five strokes");
  return mlir::success();
}
