// Structs need no lowering. After inlining each one is a constant, so every
// access folds to a tensor and the struct is left unused.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

using namespace mlir;
using namespace toy;

static bool isValueOf(Attribute value, Type type) {
  auto structType = dyn_cast<StructType>(type);
  if (!structType) {
    auto elements = dyn_cast<DenseFPElementsAttr>(value);
    return elements && isSupportedTensor(elements.getType()) &&
           areCompatible(elements.getType(), type);
  }
  auto values = dyn_cast<ArrayAttr>(value);
  return values && std::equal(values.begin(), values.end(),
                              structType.getElementTypes().begin(),
                              structType.getElementTypes().end(), isValueOf);
}

LogicalResult StructConstantOp::verify() {
  if (isValueOf(getFields(), getType()))
    return success();
  return emitOpError("has values that do not match ") << getType();
}

OpFoldResult StructConstantOp::fold(FoldAdaptor) { return getFields(); }

LogicalResult StructAccessOp::verify() {
  ArrayRef<Type> fields = getInput().getType().getElementTypes();
  if (getIndex() >= fields.size())
    return emitOpError("reads field ")
           << int64_t(getIndex()) << " of a struct with " << fields.size();
  if (!areCompatible(fields[getIndex()], getType()))
    return emitOpError("gives ")
           << getType() << " for a field of " << fields[getIndex()];
  return success();
}

/// The adaptor holds each operand's value if that is constant, and null if not.
OpFoldResult StructAccessOp::fold(FoldAdaptor adaptor) {
  auto fields = dyn_cast_or_null<ArrayAttr>(adaptor.getInput());
  if (!fields)
    return nullptr;
  // A fold must keep the type, so a tensor waits for shape inference.
  auto tensor = dyn_cast<DenseElementsAttr>(fields[getIndex()]);
  return tensor && tensor.getType() != getType() ? nullptr : fields[getIndex()];
}

/// Follows accesses back to a literal. Returns null if they lead elsewhere.
static Attribute findLiteral(Value value) {
  if (auto constant = value.getDefiningOp<StructConstantOp>())
    return constant.getFields();
  auto access = value.getDefiningOp<StructAccessOp>();
  Attribute owner = access ? findLiteral(access.getInput()) : nullptr;
  return owner ? cast<ArrayAttr>(owner)[access.getIndex()] : nullptr;
}

void StructAccessOp::inferShapes() {
  if (auto tensor = dyn_cast_or_null<DenseElementsAttr>(findLiteral(*this)))
    getResult().setType(tensor.getType());
}
