#include "toy/Dialect/Limits.h"
#include "toy/Dialect/Shapes.h"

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

static std::string findTypeProblem(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return "";
  if (auto ranked = dyn_cast<RankedTensorType>(type);
      ranked && ranked.getEncoding())
    return "a tensor can have no encoding";
  if (!shaped.hasStaticShape())
    return "a tensor with a rank needs a fixed shape";
  return toy::findShapeProblem(shaped.getShape());
}

bool toy::isSupportedTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && tensor.getElementType().isF64() &&
         findTypeProblem(type).empty();
}

LogicalResult toy::verifyWithinLimits(Operation *op) {
  for (ValueRange values :
       {ValueRange(op->getOperands()), ValueRange(op->getResults())})
    for (Type type : values.getTypes())
      if (std::string problem = findTypeProblem(type); !problem.empty())
        return op->emitOpError("is not within Toy's limits: ") << problem;
  return success();
}
