// Hardening: skip it on a first reading.

#include "toy/Hardening/LLVM.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace toy {
#define GEN_PASS_DEF_LIMITOPTIMIZATIONPASS
#include "toy/Hardening/LLVM.h.inc"
} // namespace toy

using namespace mlir;

/// The time of LLVM's loop optimizations grows steeply with a nest's depth, so
/// a function with buffers of a higher rank than this is left as it is.
static constexpr unsigned maxOptimizedRank = 5;

/// A buffer has become a struct, which ends in an array of its strides.
static bool isDeepBuffer(Type type) {
  auto descriptor = dyn_cast<LLVM::LLVMStructType>(type);
  if (!descriptor || descriptor.getBody().empty())
    return false;
  auto strides = dyn_cast<LLVM::LLVMArrayType>(descriptor.getBody().back());
  return strides && strides.getNumElements() > maxOptimizedRank;
}

/// Whether a pass has made the function, to keep another one short.
static bool isOutlined(StringRef name) {
  return name.starts_with("step.") || name.starts_with("loop.") ||
         name.starts_with("print.");
}

namespace {
struct LimitOptimizationPass
    : toy::impl::LimitOptimizationPassBase<LimitOptimizationPass> {
  void runOnOperation() override {
    // LLVM must not undo toy-split-main, nor labour over the calls in `main`.
    bool isSplit = getOperation().lookupSymbol("main.part0");
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal() || function.getAlwaysInline())
        continue;
      bool isLeftAlone = isSplit && function.getSymName() == "main";
      function.walk([&](Operation *op) {
        isLeftAlone |= llvm::any_of(op->getResultTypes(), isDeepBuffer);
      });
      if (isLeftAlone)
        function.setOptimizeNone(true);
      if (isLeftAlone || isSplit || isOutlined(function.getSymName()))
        function.setNoInline(true);
    }
  }
};
} // namespace
