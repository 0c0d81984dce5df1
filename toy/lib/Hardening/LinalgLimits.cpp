// Hardening: skip it on a first reading.

#include "toy/Hardening/LinalgLimits.h"
#include "toy/Dialect/Ops.h"

using namespace mlir;

static constexpr int64_t maxOps = 256;
static constexpr int64_t maxRank = 5;
static constexpr int64_t maxElements = (int64_t(2) << 30) / sizeof(double);

bool toy::holdsTensors(ModuleOp module) {
  bool found = false;
  module.walk([&](Operation *op) {
    found |= isa<FuncOp>(op) ||
             llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  });
  return found;
}

Operation *toy::findOpPastLinalgLimits(ModuleOp module) {
  for (FuncOp function : module.getOps<FuncOp>()) {
    // A program's other functions are dropped unseen.
    if (function.getSymName() != "main" && module.lookupSymbol("main"))
      continue;
    int64_t ops = 0, elements = 0;
    for (Operation &op : function.front().without_terminator()) {
      auto type = op.getNumResults()
                      ? dyn_cast<RankedTensorType>(op.getResult(0).getType())
                      : nullptr;
      elements += type ? type.getNumElements() : 0;
      if (++ops > maxOps || elements > maxElements ||
          (type && type.getRank() > maxRank))
        return &op;
    }
  }
  return nullptr;
}
