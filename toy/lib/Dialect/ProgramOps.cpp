// The parts of the operations that ProgramOps.td declares and leaves to C++.

#include "toy/Dialect/ProgramOps.h"
#include "toy/Dialect/Registration.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace toy;

#define GET_OP_CLASSES
#include "toy/Dialect/ProgramOps.cpp.inc"

void toy::registerProgramOps(Dialect &dialect) {
  registerOps<
#define GET_OP_LIST
#include "toy/Dialect/ProgramOps.cpp.inc"
      >(dialect);
}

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
  for (ArrayRef<Type> types : {getArgumentTypes(), getResultTypes()})
    for (Type type : types)
      if (!isValue(type))
        return emitOpError("cannot take or return ") << type;
  for (Operation &op : getBody().front())
    if (op.getDialect() != getOperation()->getDialect())
      return op.emitOpError("is not Toy, so it cannot be in a toy.func");
  return success();
}

/// Checks the types that are passed against the types that are declared.
static LogicalResult checkTypes(Operation *op, StringRef what, TypeRange passed,
                                TypeRange declared) {
  if (passed.size() != declared.size())
    return op->emitOpError("has ")
           << passed.size() << " " << what << ", but the function has "
           << declared.size();
  for (size_t i = 0; i < passed.size(); ++i)
    if (!areCompatible(passed[i], declared[i]))
      return op->emitOpError("has ")
             << passed[i] << " among its " << what << ", but the function has "
             << declared[i];
  return success();
}

LogicalResult ReturnOp::verify() {
  return checkTypes(
      *this, "results", getOperation()->getOperandTypes(),
      cast<FuncOp>(getOperation()->getParentOp()).getResultTypes());
}

/// Unlike `verify`, this hook may look at other functions.
LogicalResult GenericCallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError("calls '") << getCallee() << "', which is no toy.func";
  if (failed(checkTypes(*this, "arguments", getArguments().getTypes(),
                        callee.getArgumentTypes())))
    return failure();
  if (callee.getResultTypes().empty() && getOperation()->use_empty())
    return success();
  return checkTypes(*this, "results", getOperation()->getResultTypes(),
                    callee.getResultTypes());
}

// CallOpInterface lets MLIR follow calls in a dialect that it has never seen.

CallInterfaceCallable GenericCallOp::getCallableForCallee() {
  return getCalleeAttr();
}

void GenericCallOp::setCalleeFromCallable(CallInterfaceCallable callable) {
  setCalleeAttr(cast<FlatSymbolRefAttr>(cast<SymbolRefAttr>(callable)));
}

OperandRange GenericCallOp::getArgOperands() { return getArguments(); }

MutableOperandRange GenericCallOp::getArgOperandsMutable() {
  return getArgumentsMutable();
}
