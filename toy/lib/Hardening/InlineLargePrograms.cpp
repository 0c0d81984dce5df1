// Hardening: skip it on a first reading. MLIR's `-inline` works up from the
// leaves, and copies a chain of n functions n times; going down from `main`
// copies it once. Both ask the same ToyInlinerInterface how to inline a call.

#include "toy/Compat/InlineCall.h"
#include "toy/Hardening/Calls.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace toy {
#define GEN_PASS_DEF_INLINELARGEPROGRAMSPASS
#include "toy/Hardening/Calls.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

/// How many calls a location remembers, for the "called from" notes.
static constexpr unsigned maxRecordedCalls = 8;
static constexpr uint64_t maxOpsOfSmallProgram = 2000;

/// A call often gives the result of another, and its uses would move again
/// with each. They wait at a stand-in, and move once when all calls are gone.
static void parkUses(Operation *call, Block &finished) {
  if (call->use_empty())
    return;
  Value result = call->getResult(0);
  OpBuilder builder(call->getContext());
  builder.setInsertionPointToStart(&finished);
  auto standIn = builder.create<UnrealizedConversionCastOp>(
      call->getLoc(), result.getType(), result);
  result.replaceAllUsesExcept(standIn.getResult(0), standIn);
}

static LogicalResult inlineOne(CallOpInterface call,
                               SymbolTableCollection &symbols,
                               InlinerInterface &rules) {
  unsigned depth = 0;
  for (auto site = dyn_cast<CallSiteLoc>(call.getLoc()); site;
       site = dyn_cast<CallSiteLoc>(site.getCaller()))
    ++depth;
  if (depth >= maxRecordedCalls)
    call->setLoc(cast<CallSiteLoc>(call.getLoc()).getCaller());

  auto callee =
      cast<CallableOpInterface>(call.resolveCallableInTable(&symbols));
  if (failed(inlineCopyOf(callee, call, rules)))
    return call.emitError("cannot inline this call");
  call.erase();
  return success();
}

static LogicalResult inlineCalls(FunctionOpInterface function,
                                 SymbolTableCollection &symbols) {
  InlinerInterface rules(function.getContext());
  // Inlining splits the block after the call and joins it again. From the
  // last call backwards, with finished operations set aside, that is cheap.
  Block &body = function.front();
  Block finished;
  LogicalResult result = success();
  while (!body.empty() && succeeded(result)) {
    if (auto call = dyn_cast<CallOpInterface>(body.back())) {
      parkUses(call, finished);
      result = inlineOne(call, symbols, rules);
    } else {
      body.back().moveBefore(&finished, finished.begin());
    }
  }
  body.getOperations().splice(body.end(), finished.getOperations());
  for (auto standIn :
       llvm::make_early_inc_range(body.getOps<UnrealizedConversionCastOp>())) {
    standIn.replaceAllUsesWith(standIn.getInputs());
    standIn.erase();
  }
  return result;
}

namespace {
struct InlineLargeProgramsPass
    : toy::impl::InlineLargeProgramsPassBase<InlineLargeProgramsPass> {
  void runOnOperation() override {
    FailureOr<CallTotals> totals = measureCalls(getAnalysis<CallGraph>());
    if (failed(totals))
      return signalPassFailure();
    if (totals->ops <= maxOpsOfSmallProgram &&
        totals->depth <= maxRecordedCalls)
      return markAllAnalysesPreserved();

    SymbolTableCollection symbols;
    SmallVector<FunctionOpInterface> hidden;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (!isInToy(function))
        continue;
      if (!function.isPublic())
        hidden.push_back(function);
      else if (failed(inlineCalls(function, symbols)))
        return signalPassFailure();
    }
    for (FunctionOpInterface function : hidden)
      function.erase();
  }
};
} // namespace
