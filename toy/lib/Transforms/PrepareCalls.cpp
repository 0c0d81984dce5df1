// Puts `main` and the calls in the form that MLIR's inliner expects.

#include "toy/Dialect/Ops.h"
#include "toy/Transforms/Passes.h"

#include "mlir/IR/Builders.h"

namespace toy {
#define GEN_PASS_DEF_PREPARECALLSPASS
#include "toy/Transforms/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

/// An operation's results are fixed when it is made, so this makes another.
static void dropResult(GenericCallOp call) {
  OpBuilder builder(call);
  builder.create<GenericCallOp>(call.getLoc(), Type(), call.getCallee(),
                                call.getInputs());
  call.erase();
}

namespace {
struct PrepareCallsPass : toy::impl::PrepareCallsPassBase<PrepareCallsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // The program starts there, so it stays even though nothing calls it.
    auto main = symbols.lookup<FunctionOpInterface>("main");
    if (main && !main.isExternal())
      main.setPublic();

    for (FuncOp function : getOperation().getOps<FuncOp>())
      function.walk([&](GenericCallOp call) {
        auto callee = symbols.lookup<FuncOp>(call.getCalleeAttr().getAttr());
        if (call.getResult() && callee.getResultTypes().empty())
          dropResult(call);
      });
  }
};
} // namespace
