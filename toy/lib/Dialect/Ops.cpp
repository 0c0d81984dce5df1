// The parts of the operations that Ops.td declares and leaves to C++.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Registration.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace toy;

// `custom<ElementwiseTypes>` in a format calls these two: one type if all three
// are the same, and `(lhs, rhs) -> result` otherwise.

static void printElementwiseTypes(OpAsmPrinter &printer, Operation *op,
                                  Type lhs, Type rhs, Type result) {
  if (lhs == result && rhs == result)
    printer << result;
  else
    printer.printFunctionalType(op);
}

static ParseResult parseElementwiseTypes(OpAsmParser &parser, Type &lhs,
                                         Type &rhs, Type &result) {
  if (parser.parseOptionalLParen()) {
    ParseResult parsed = parser.parseType(result);
    lhs = rhs = result;
    return parsed;
  }
  return failure(parser.parseType(lhs) || parser.parseComma() ||
                 parser.parseType(rhs) || parser.parseRParen() ||
                 parser.parseArrow() || parser.parseType(result));
}

#define GET_OP_CLASSES
#include "toy/Dialect/Ops.cpp.inc"

void toy::registerCoreOps(Dialect &dialect) {
  registerProgramOps(dialect);
  registerOps<
#define GET_OP_LIST
#include "toy/Dialect/Ops.cpp.inc"
      >(dialect);
}

bool toy::operandsMatchResult(Operation *op) {
  Type result = op->getResult(0).getType();
  return areCompatible(op->getOperand(0).getType(), result) &&
         areCompatible(op->getOperand(1).getType(), result);
}

/// Folding is how MLIR asks any operation for its value, if that is known.
OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult TransposeOp::verify() {
  auto input = dyn_cast<RankedTensorType>(getInput().getType());
  if (!input || areCompatible(getTransposedType(input), getType()))
    return success();
  return emitError("the transpose of shape ")
         << describeShape(input.getShape()) << " cannot have shape "
         << describeShape(getType().getShape());
}

LogicalResult ReshapeOp::checkElementCount() {
  TensorType input = getInput().getType();
  if (canReshape(input, getType()))
    return success();
  return emitError("cannot reshape ")
         << input.getNumElements() << " elements into "
         << describeShape(getType().getShape()) << ", which holds "
         << getType().getNumElements();
}

/// Only a literal's count is final this early.
LogicalResult ReshapeOp::verify() {
  bool isLiteral = isa_and_nonnull<ConstantOp>(getInput().getDefiningOp());
  return isLiteral ? checkElementCount() : success();
}
