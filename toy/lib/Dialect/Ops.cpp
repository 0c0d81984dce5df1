// The parts of the operations that Ops.td declares and leaves to C++.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace toy;

//% if structs
//===----------------------------------------------------------------------===//
// ConstantOp
//===----------------------------------------------------------------------===//

/// Folding is how MLIR asks any operation for its value, if that is known.
OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

//% endif
//===----------------------------------------------------------------------===//
// Element-wise operations
//===----------------------------------------------------------------------===//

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

/// As in LLVM's Toy, the operands may disagree until the result has a shape.
template <typename Op>
static LogicalResult verifyElementwise(Op op) {
  TensorType lhs = op.getLhs().getType(), rhs = op.getRhs().getType();
  if (areCompatible(lhs, op.getType()) && areCompatible(rhs, op.getType()))
    return success();
  if (areCompatible(lhs, rhs))
    return op.emitOpError("needs operands of the result's shape");
  return op.emitError("the operands of ")
         << op->getName() << " must have one shape, not "
         << describeShape(lhs.getShape()) << " and "
         << describeShape(rhs.getShape());
}

LogicalResult AddOp::verify() { return verifyElementwise(*this); }
LogicalResult MulOp::verify() { return verifyElementwise(*this); }

//% if linalg
//===----------------------------------------------------------------------===//
// MatmulOp
//===----------------------------------------------------------------------===//

LogicalResult MatmulOp::verify() {
  TensorType lhs = getLhs().getType(), rhs = getRhs().getType();
  if (!lhs.hasRank() || !rhs.hasRank())
    return success();
  if (lhs.getRank() != 2 || rhs.getRank() != 2 ||
      lhs.getDimSize(1) != rhs.getDimSize(0))
    return emitError("'@' needs matrices of shapes MxK and KxN, not ")
           << describeShape(lhs.getShape()) << " and "
           << describeShape(rhs.getShape());
  if (!areCompatible(lhs.clone({lhs.getDimSize(0), rhs.getDimSize(1)}),
                     getType()))
    return emitOpError("needs a result of shape MxN");
  return success();
}

//% endif
//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

LogicalResult TransposeOp::verify() {
  TensorType input = getInput().getType();
  if (areCompatible(getTransposedType(input), getType()))
    return success();
  return emitError("the transpose of shape ")
         << describeShape(input.getShape()) << " cannot have shape "
         << describeShape(getType().getShape());
}

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

LogicalResult ReshapeOp::verify() {
  TensorType input = getInput().getType();
  if (canReshape(input, getType()))
    return success();
  return emitError("cannot reshape ")
         << input.getNumElements() << " elements into "
         << describeShape(getType().getShape()) << ", which holds "
         << getType().getNumElements();
}

//===----------------------------------------------------------------------===//
// FuncOp
//===----------------------------------------------------------------------===//

ArrayRef<Type> FuncOp::getResultTypes() {
  return getFunctionType().getResults();
}

ArrayRef<Type> FuncOp::getArgumentTypes() {
  return getFunctionType().getInputs();
}

static Type buildSignature(Builder &builder, ArrayRef<Type> parameters,
                           ArrayRef<Type> results,
                           function_interface_impl::VariadicFlag,
                           std::string &) {
  return builder.getFunctionType(parameters, results);
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  OperationName name = state.name;
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false, getFunctionTypeAttrName(name),
      buildSignature, getArgAttrsAttrName(name), getResAttrsAttrName(name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult FuncOp::verify() {
  for (Type type :
       llvm::concat<const Type>(getArgumentTypes(), getResultTypes())) {
    //% if structs
    if (isa<StructType>(type))
      continue;
    //% endif
    if (!isSupportedTensor(type))
      return emitOpError("cannot take or return ") << type;
  }
  for (Operation &op : getBody().front())
    if (!isa_and_present<ToyDialect>(op.getDialect()))
      return op.emitOpError("is not Toy, so it cannot be in a toy.func");
  return success();
}

//===----------------------------------------------------------------------===//
// ReturnOp and GenericCallOp
//===----------------------------------------------------------------------===//

/// Checks the types that are passed against the types that are declared.
static LogicalResult checkTypes(Operation *op, StringRef what, TypeRange passed,
                                TypeRange declared) {
  if (passed.size() != declared.size())
    return op->emitOpError("has ")
           << passed.size() << " " << what << ", but the function has "
           << declared.size();
  for (auto [type, wanted] : llvm::zip(passed, declared))
    if (!areCompatible(type, wanted))
      return op->emitOpError("has ") << type << " among its " << what
                                     << ", but the function has " << wanted;
  return success();
}

LogicalResult ReturnOp::verify() {
  return checkTypes(*this, "results", getOperation()->getOperandTypes(),
                    getParentOp().getResultTypes());
}

/// Unlike `verify`, this hook may look at other functions.
LogicalResult GenericCallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError("calls '") << getCallee() << "', which is no toy.func";
  if (failed(checkTypes(*this, "arguments", getInputs().getTypes(),
                        callee.getArgumentTypes())))
    return failure();
  if (callee.getResultTypes().empty() && getOperation()->use_empty())
    return success();
  return checkTypes(*this, "results", getOperation()->getResultTypes(),
                    callee.getResultTypes());
}

//===----------------------------------------------------------------------===//
// What mlir-tblgen has written
//===----------------------------------------------------------------------===//

#define GET_OP_CLASSES
#include "toy/Dialect/Ops.cpp.inc"
