// Inlines every call. MLIR's own `-inline` pass works up from the leaves, and
// copies a chain of n functions n times; going down from `main` copies it once.

#include "toy/Transforms/Inlining.h"
#include "toy/Compat/Create.h"
#include "toy/Compat/InlineCall.h"
#include "toy/Dialect/ProgramOps.h"
#include "toy/Dialect/Registration.h"
#include "toy/Transforms/ShapeInference.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

#define GET_OP_CLASSES
#include "toy/Dialect/CastOp.h.inc"
#define GET_OP_CLASSES
#include "toy/Dialect/CastOp.cpp.inc"

using namespace mlir;
using namespace toy;

static constexpr uint64_t maxInlinedOps = 200'000;
/// How many calls a location remembers, for the "called from" notes.
static constexpr unsigned maxRecordedCalls = 8;

bool CastOp::areCastCompatible(TypeRange from, TypeRange to) {
  return from.size() == 1 && to.size() == 1 && areCompatible(from[0], to[0]);
}

Type CastOp::inferResultType() { return getSource().getType(); }

namespace {
/// Answers the questions that MLIR's inlining has for any dialect.
struct InliningRules : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::handleTerminator;

  Operation *materializeCallConversion(OpBuilder &builder, Value value,
                                       Type wanted,
                                       Location location) const override {
    return createOp<CastOp>(builder, location, wanted, value);
  }

  /// What `toy.return` gave takes the place of the call's result.
  void handleTerminator(Operation *terminator,
                        ValueRange results) const override {
    if (!results.empty())
      results.front().replaceAllUsesWith(terminator->getOperand(0));
  }

  // Any call may go, and any body or operation may move anywhere.
  bool isLegalToInline(Operation *, Operation *, bool) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
};

struct NoInlining : DialectInlinerInterface {
  explicit NoInlining(Dialect *dialect) : DialectInlinerInterface(dialect) {}
};

struct InlinePass : PassWrapper<InlinePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(InlinePass)

  StringRef getName() const override { return "Inliner"; }
  StringRef getArgument() const override { return "toy-inline"; }
  StringRef getDescription() const override {
    return "Inline all calls, and drop the private functions";
  }

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // The program starts there, so it stays even though nothing calls it.
    if (auto main = symbols.lookup<FuncOp>("main"))
      main.setPublic();
    if (failed(checkOneModule()) || failed(checkCallGraph(symbols)))
      return signalPassFailure();
    auto functions = llvm::to_vector(getOperation().getOps<FuncOp>());
    for (FuncOp function : functions)
      if (function.isPublic() && failed(inlineCalls(function, symbols)))
        return signalPassFailure();
    for (FuncOp function : functions)
      if (!function.isPublic())
        function.erase();
  }

  /// An inner module has names of its own, which `symbols` does not hold.
  LogicalResult checkOneModule() {
    WalkResult result = getOperation().walk([&](ModuleOp module) {
      if (module == getOperation() || module.getBody()->empty())
        return WalkResult::advance();
      module.emitError("nested modules are not supported: put every function "
                       "in the outermost one");
      return WalkResult::interrupt();
    });
    return failure(result.wasInterrupted());
  }

  static FuncOp getCallee(GenericCallOp call, SymbolTable &symbols) {
    return symbols.lookup<FuncOp>(call.getCalleeAttr().getAttr());
  }

  /// Refuses recursion and runaway growth, before anything has been copied.
  LogicalResult checkCallGraph(SymbolTable &symbols) {
    DenseMap<Operation *, uint64_t> sizes;
    uint64_t total = 0;
    // Components come callees first, so a callee without a size is in a cycle.
    const CallGraph &graph = getAnalysis<CallGraph>();
    for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
      const CallGraphNode *node = group->front();
      auto function =
          node->isExternal()
              ? nullptr
              : dyn_cast<FuncOp>(node->getCallableRegion()->getParentOp());
      if (!function)
        continue;
      uint64_t size = 0;
      for (Operation &op : function.front()) {
        size += 1;
        if (auto call = dyn_cast<GenericCallOp>(op)) {
          uint64_t calleeSize = sizes.lookup(getCallee(call, symbols));
          if (!calleeSize)
            return call.emitError("recursion is not supported: this call of '")
                   << call.getCallee() << "' leads back to '"
                   << function.getSymName() << "'";
          size += calleeSize + call.getArguments().size();
        }
        size = std::min(size, maxInlinedOps + 1);
        if (function.isPublic() && total + size > maxInlinedOps)
          return op.emitError("with its calls inlined, the program has more "
                              "than the limit of ")
                 << maxInlinedOps << " operations";
      }
      sizes[function] = size;
      total += function.isPublic() ? size : 0;
    }
    return success();
  }

  LogicalResult inlineCalls(FuncOp function, SymbolTable &symbols) {
    InlinerInterface rules(&getContext());
    // Inlining splits the block after the call and joins it again. From the
    // last call backwards, with finished operations set aside, that is cheap.
    Block &body = function.front();
    Block finished;
    LogicalResult result = success();
    while (!body.empty() && succeeded(result)) {
      if (auto call = dyn_cast<GenericCallOp>(body.back())) {
        parkUses(call, finished);
        result = inlineOne(call, getCallee(call, symbols), rules);
      } else {
        body.back().moveBefore(&finished, finished.begin());
      }
    }
    body.getOperations().splice(body.end(), finished.getOperations());
    for (auto standIn : llvm::make_early_inc_range(
             body.getOps<UnrealizedConversionCastOp>())) {
      standIn.replaceAllUsesWith(standIn.getInputs());
      standIn.erase();
    }
    return result;
  }

  /// A call often gives the result of another, and its uses would move again
  /// with each. They wait at a stand-in, and move once when all calls are gone.
  static void parkUses(GenericCallOp call, Block &finished) {
    Value result = call.getResult();
    if (!result || result.use_empty())
      return;
    OpBuilder builder(call.getContext());
    builder.setInsertionPointToStart(&finished);
    auto standIn = createOp<UnrealizedConversionCastOp>(
        builder, call.getLoc(), result.getType(), result);
    result.replaceAllUsesExcept(standIn.getResult(0), standIn);
  }

  static LogicalResult inlineOne(GenericCallOp call, FuncOp callee,
                                 InlinerInterface &rules) {
    if (callee.getResultTypes().empty() && call.getResult()) {
      OpBuilder builder(call);
      auto bare = createOp<GenericCallOp>(
          builder, call.getLoc(), Type(), call.getCalleeAttr(),
          call.getArguments(), /*arg_attrs=*/nullptr, /*res_attrs=*/nullptr);
      std::exchange(call, bare).erase();
    }
    unsigned depth = 0;
    for (auto site = dyn_cast<CallSiteLoc>(call.getLoc()); site;
         site = dyn_cast<CallSiteLoc>(site.getCaller()))
      ++depth;
    if (depth >= maxRecordedCalls)
      call->setLoc(cast<CallSiteLoc>(call.getLoc()).getCaller());

    if (failed(inlineCopyOf(callee, call, rules)))
      return call.emitError("cannot inline this call");
    call.erase();
    return success();
  }
};
} // namespace

void toy::registerInlining(Dialect &dialect) {
  registerOps<CastOp>(dialect);
  dialect.addInterfaces<InliningRules>();
}

void toy::forbidInlining(Dialect &dialect) {
  dialect.addInterfaces<NoInlining>();
}

void toy::hideAllButMain(ModuleOp module) {
  for (FuncOp function : module.getOps<FuncOp>())
    if (function.getSymName() != "main")
      function.setPrivate();
}

std::unique_ptr<Pass> toy::createInlinePass() {
  return std::make_unique<InlinePass>();
}
