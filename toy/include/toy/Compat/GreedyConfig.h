#pragma once

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

/// Has the greedy driver take operations in order, as `-canonicalize` does.
inline mlir::GreedyRewriteConfig getTopDownConfig() {
  mlir::GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
  config.setUseTopDownTraversal();
#else
  config.useTopDownTraversal = true;
#endif
  return config;
}

} // namespace toy
