// The methods that `DeclareOpInterfaceMethods` asks for in Ops.td.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

using namespace mlir;
using namespace toy;

#include "toy/Dialect/Interfaces.cpp.inc"

//===----------------------------------------------------------------------===//
// ShapeInference
//===----------------------------------------------------------------------===//

template <typename Op>
static void inferElementwise(Op op) {
  TensorType lhs = op.getLhs().getType();
  op.getResult().setType(lhs.hasRank() ? lhs : op.getRhs().getType());
}

void AddOp::inferShapes() { inferElementwise(*this); }
void MulOp::inferShapes() { inferElementwise(*this); }

//% if linalg
void MatmulOp::inferShapes() {
  TensorType lhs = getLhs().getType(), rhs = getRhs().getType();
  if (lhs.hasRank() && rhs.hasRank() && lhs.getRank() == 2 &&
      rhs.getRank() == 2)
    getResult().setType(lhs.clone({lhs.getDimSize(0), rhs.getDimSize(1)}));
}

//% endif
void TransposeOp::inferShapes() {
  getResult().setType(getTransposedType(getInput().getType()));
}

void CastOp::inferShapes() { getResult().setType(getInput().getType()); }

//===----------------------------------------------------------------------===//
// CastOpInterface
//===----------------------------------------------------------------------===//

bool CastOp::areCastCompatible(TypeRange from, TypeRange to) {
  return from.size() == 1 && to.size() == 1 && areCompatible(from[0], to[0]);
}

//===----------------------------------------------------------------------===//
// CallOpInterface
//===----------------------------------------------------------------------===//

// These let MLIR follow calls in a dialect that it has never seen.

CallInterfaceCallable GenericCallOp::getCallableForCallee() {
  return getCalleeAttr();
}

void GenericCallOp::setCalleeFromCallable(CallInterfaceCallable callable) {
  setCalleeAttr(cast<FlatSymbolRefAttr>(cast<SymbolRefAttr>(callable)));
}

OperandRange GenericCallOp::getArgOperands() { return getInputs(); }

MutableOperandRange GenericCallOp::getArgOperandsMutable() {
  return getInputsMutable();
}
