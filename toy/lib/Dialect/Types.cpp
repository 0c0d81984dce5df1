#include "toy/Dialect/Types.h"

#include "mlir/IR/Dialect.h"

using namespace mlir;

static constexpr size_t maxRank = 32;
static constexpr int64_t maxElements = 1 << 26;

std::string toy::findShapeProblem(ArrayRef<int64_t> shape) {
  if (shape.size() > maxRank)
    return "a rank of " + std::to_string(shape.size()) +
           " is more than the limit of " + std::to_string(maxRank);
  int64_t elements = 1;
  for (int64_t size : shape) {
    if (size < 1)
      return "every dimension of a shape must be at least 1";
    // Dividing cannot overflow, as multiplying first could.
    if (size > maxElements / elements)
      return "the shape " + describeShape(shape) +
             " has more than the limit of " + std::to_string(maxElements) +
             " elements";
    elements *= size;
  }
  return "";
}

std::string toy::describeShape(ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += (text.empty() ? "" : "x") + std::to_string(size);
  return shape.empty() ? "scalar" : text;
}

bool toy::isPrintable(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.getElementType().isF64() &&
         (!shaped.hasRank() || findShapeProblem(shaped.getShape()).empty());
}

bool toy::isTensor(Type type) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  return isa<TensorType>(type) && isPrintable(type) &&
         !(ranked && ranked.getEncoding());
}

bool toy::isValue(Type type) {
  return isTensor(type) || type.getDialect().getNamespace() == "toy";
}

bool toy::areCompatible(Type first, Type second) {
  if (isa<UnrankedTensorType>(first) || isa<UnrankedTensorType>(second))
    return isTensor(first) && isTensor(second);
  return first == second;
}

bool toy::canReshape(Type input, RankedTensorType result) {
  auto ranked = dyn_cast<RankedTensorType>(input);
  return !ranked || ranked.getNumElements() == 1 ||
         ranked.getNumElements() == result.getNumElements();
}

RankedTensorType toy::getTransposedType(RankedTensorType type) {
  SmallVector<int64_t> shape(type.getShape().rbegin(), type.getShape().rend());
  return RankedTensorType::get(shape, type.getElementType());
}
