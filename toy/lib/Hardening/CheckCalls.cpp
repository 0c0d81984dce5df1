// Hardening: skip it on a first reading. Forty functions that each call the
// next one twice would fill any memory, so sizes are added up before any is
// copied.

#include "toy/Hardening/Calls.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

namespace toy {
#define GEN_PASS_DEF_CHECKCALLSPASS
#include "toy/Hardening/Calls.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static constexpr uint64_t maxInlinedOps = 200'000;

bool toy::isInToy(Operation *op) {
  return op->getName().getDialectNamespace() == "toy";
}

FailureOr<CallTotals> toy::measureCalls(const CallGraph &graph) {
  SymbolTableCollection symbols;
  DenseMap<Operation *, CallTotals> measured;
  CallTotals all;
  uint64_t publicOps = 0;
  // Components come callees first, so a callee without a size is in a cycle.
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    const CallGraphNode *node = group->front();
    if (node->isExternal() ||
        !isInToy(node->getCallableRegion()->getParentOp()))
      continue;
    auto function =
        cast<FunctionOpInterface>(node->getCallableRegion()->getParentOp());
    CallTotals own;
    for (Operation &op : function.front()) {
      own.ops += 1;
      if (auto call = dyn_cast<CallOpInterface>(op)) {
        Operation *callee = call.resolveCallableInTable(&symbols);
        CallTotals inner = measured.lookup(callee);
        if (!inner.ops)
          return call.emitError("recursion is not supported: this call of '")
                 << SymbolTable::getSymbolName(callee).getValue()
                 << "' leads back to '" << function.getName() << "'";
        own.ops += inner.ops + call.getArgOperands().size();
        own.depth = std::max(own.depth, inner.depth + 1);
      }
      own.ops = std::min(own.ops, maxInlinedOps + 1);
      if (function.isPublic() && publicOps + own.ops > maxInlinedOps)
        return op.emitError("with its calls inlined, the program has more "
                            "than the limit of ")
               << maxInlinedOps << " operations";
    }
    measured[function] = own;
    publicOps += function.isPublic() ? own.ops : 0;
    all.ops += own.ops;
    all.depth = std::max(all.depth, own.depth);
  }
  return all;
}

/// An inner module has names of its own, and no later pass looks into it.
static LogicalResult checkOneModule(ModuleOp outermost) {
  WalkResult result = outermost.walk([&](ModuleOp module) {
    if (module == outermost || module.getBody()->empty())
      return WalkResult::advance();
    module.emitError("nested modules are not supported: put every function "
                     "in the outermost one");
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct CheckCallsPass : toy::impl::CheckCallsPassBase<CheckCallsPass> {
  void runOnOperation() override {
    if (failed(checkOneModule(getOperation())) ||
        failed(measureCalls(getAnalysis<CallGraph>())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
