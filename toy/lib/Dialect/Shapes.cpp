#include "toy/Dialect/Shapes.h"

using namespace mlir;

std::string toy::describeShape(ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += (text.empty() ? "" : "x") + std::to_string(size);
  return shape.empty() ? "scalar" : text;
}

bool toy::areCompatible(Type first, Type second) {
  auto one = dyn_cast<TensorType>(first), other = dyn_cast<TensorType>(second);
  if (one && other && !(one.hasRank() && other.hasRank()))
    return one.getElementType() == other.getElementType();
  return first == second;
}

bool toy::canReshape(Type input, Type result) {
  auto ranked = dyn_cast<RankedTensorType>(input);
  return !ranked || ranked.getNumElements() == 1 ||
         ranked.getNumElements() == cast<ShapedType>(result).getNumElements();
}

TensorType toy::getTransposedType(TensorType type) {
  if (!type.hasRank())
    return type;
  return type.clone(llvm::to_vector(llvm::reverse(type.getShape())));
}
