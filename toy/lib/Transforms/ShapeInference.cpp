// Replaces `tensor<*xf64>` by the real shapes, and finds those that clash.

#include "toy/Transforms/ShapeInference.h"
#include "toy/Dialect/Ops.h"

using namespace mlir;
using namespace toy;

#include "toy/Transforms/ShapeInference.cpp.inc"

static Type inferElementwise(Operation *op) {
  auto lhs = cast<TensorType>(op->getOperand(0).getType());
  auto rhs = cast<TensorType>(op->getOperand(1).getType());
  if (areCompatible(lhs, rhs))
    return lhs.hasRank() ? lhs : rhs;
  op->emitError("the operands of ")
      << op->getName() << " must have one shape, not "
      << describeShape(lhs.getShape()) << " and "
      << describeShape(rhs.getShape());
  return nullptr;
}

static Type inferTranspose(Operation *op) {
  Type input = cast<TransposeOp>(op).getInput().getType();
  auto ranked = dyn_cast<RankedTensorType>(input);
  return ranked ? getTransposedType(ranked) : input;
}

static Type inferReshape(Operation *op) {
  auto reshape = cast<ReshapeOp>(op);
  return succeeded(reshape.checkElementCount()) ? reshape.getType() : nullptr;
}

namespace {
/// An operation can list an interface in its own record, as CastOp.td shows.
/// An external model adds one from outside, and leaves the record as it is.
template <typename Op, Type (*infer)(Operation *)>
struct Rule : ShapeInferenceOpInterface::ExternalModel<Rule<Op, infer>, Op> {
  Type inferResultType(Operation *op) const { return infer(op); }

  static void attach(MLIRContext &context) {
    Op::template attachInterface<Rule>(context);
  }
};

struct ShapeInferencePass
    : PassWrapper<ShapeInferencePass, OperationPass<FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShapeInferencePass)

  StringRef getName() const override { return "ShapeInference"; }
  StringRef getArgument() const override { return "toy-infer-shapes"; }
  StringRef getDescription() const override {
    return "Give each tensor its shape";
  }

  /// A value is defined before it is used, so one sweep is enough.
  void runOnOperation() override {
    for (Operation &op : getOperation().front())
      if (op.getNumResults() == 1 && failed(refine(op)))
        return signalPassFailure();
  }

  static LogicalResult refine(Operation &op) {
    Value result = op.getResult(0);
    auto rule = dyn_cast<ShapeInferenceOpInterface>(op);
    if (!rule) {
      if (isa<GenericCallOp>(op) || !isa<UnrankedTensorType>(result.getType()))
        return success();
      return op.emitOpError("needs a rule in ShapeInference.cpp");
    }
    Type inferred = rule.inferResultType();
    if (!inferred)
      return failure();
    if (!areCompatible(inferred, result.getType()))
      return op.emitOpError("gives ")
             << inferred << ", but is declared to give " << result.getType();
    if (isa<RankedTensorType>(inferred))
      result.setType(inferred);
    return success();
  }
};
} // namespace

void toy::registerShapeInference(MLIRContext &context) {
  Rule<AddOp, inferElementwise>::attach(context);
  Rule<MulOp, inferElementwise>::attach(context);
  Rule<ReshapeOp, inferReshape>::attach(context);
  Rule<TransposeOp, inferTranspose>::attach(context);
}

std::unique_ptr<Pass> toy::createShapeInferencePass() {
  return std::make_unique<ShapeInferencePass>();
}
