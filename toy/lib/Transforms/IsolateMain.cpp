// Leaves `main` as the only function of Toy, which is all that is lowered.

#include "toy/Dialect/Ops.h"
#include "toy/Transforms/Passes.h"

namespace toy {
#define GEN_PASS_DEF_ISOLATEMAINPASS
#include "toy/Transforms/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static LogicalResult checkMain(ModuleOp module) {
  auto main = module.lookupSymbol<FunctionOpInterface>("main");
  if (!main)
    return module.emitError("the program has no 'main' function to start from");
  // IR that was saved after lowering has a `main` of another dialect.
  if (!isa<FuncOp>(main.getOperation()))
    return success();
  if (main.getNumArguments())
    return main.emitError("'main' cannot have parameters");
  if (main.getNumResults())
    return main.front().back().emitError("'main' cannot return a value");
  for (GenericCallOp call : main.front().getOps<GenericCallOp>())
    return call.emitOpError("must be inlined before lowering");
  return success();
}

namespace {
struct IsolateMainPass : toy::impl::IsolateMainPassBase<IsolateMainPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkMain(module)))
      return signalPassFailure();
    // This range has stepped on before the function is erased.
    for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>()))
      if (function.getSymName() != "main")
        function.erase();
  }
};
} // namespace
