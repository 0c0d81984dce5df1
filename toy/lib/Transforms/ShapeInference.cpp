// Replaces `tensor<*xf64>` by the real shapes. The pass has no rule for any one
// operation: it asks each through an interface, so a new one needs no change.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"
#include "toy/Transforms/Passes.h"

#include "llvm/Support/Debug.h"

// `-debug-only=toy-infer-shapes` shows what LLVM_DEBUG writes in this file.
#define DEBUG_TYPE "toy-infer-shapes"

namespace toy {
#define GEN_PASS_DEF_SHAPEINFERENCEPASS
#include "toy/Transforms/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static LogicalResult refineResult(Operation &op) {
  Value result = op.getResult(0);
  Type declared = result.getType();
  auto inference = dyn_cast<ShapeInference>(op);
  if (!inference) {
    if (isa<CallOpInterface>(op) || !isa<UnrankedTensorType>(declared))
      return success();
    return op.emitOpError("cannot infer its shape: give it "
                          "ShapeInferenceOpInterface in "
                          "include/toy/Dialect/Ops.td");
  }

  inference.inferShapes();
  Type inferred = result.getType();
  LLVM_DEBUG(llvm::dbgs() << op.getName() << " gives " << inferred << "\n");
  if (!areCompatible(inferred, declared))
    return op.emitOpError("gives ")
           << inferred << ", but is declared to give " << declared;
  // A shape that was written down is not forgotten.
  if (isa<RankedTensorType>(declared))
    result.setType(declared);
  return success();
}

namespace {
struct ShapeInferencePass
    : toy::impl::ShapeInferencePassBase<ShapeInferencePass> {
  /// A value is defined before it is used, so one sweep is enough.
  void runOnOperation() override {
    for (Operation &op : getOperation().front())
      if (op.getNumResults() == 1 && failed(refineResult(op)))
        return signalPassFailure();
  }
};
} // namespace
