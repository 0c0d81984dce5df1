// Hardening: skip it on a first reading.
//
// The canonicalizer gathers the literals at the start of a function. As buffers
// they would all be in use at once, and toy-split-main would have to pass each
// from the part that fills it to the part that reads it.

#include "toy/Dialect/Ops.h"
#include "toy/Hardening/Loops.h"

namespace toy {
#define GEN_PASS_DEF_SINKLITERALSPASS
#include "toy/Hardening/Loops.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static constexpr size_t maxGatheredLiterals = 16;

namespace {
struct SinkLiteralsPass : toy::impl::SinkLiteralsPassBase<SinkLiteralsPass> {
  void runOnOperation() override {
    for (FuncOp function : getOperation().getOps<FuncOp>()) {
      DenseSet<Operation *> waiting;
      for (ConstantOp literal : function.front().getOps<ConstantOp>())
        waiting.insert(literal);
      if (waiting.size() <= maxGatheredLiterals)
        continue;
      for (Operation &op : function.front())
        op.walk([&](Operation *user) {
          for (Value operand : user->getOperands())
            if (operand.getDefiningOp() &&
                waiting.erase(operand.getDefiningOp()))
              operand.getDefiningOp()->moveBefore(&op);
        });
    }
  }
};
} // namespace
