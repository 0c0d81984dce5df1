#pragma once

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

/// Returns the canonicalizer's usual settings, with a say on constants.
inline mlir::GreedyRewriteConfig getCanonicalizerConfig(bool gatherConstants) {
  mlir::GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
  config.setUseTopDownTraversal().enableConstantCSE(gatherConstants);
#else
  config.useTopDownTraversal = true;
  config.cseConstants = gatherConstants;
#endif
  return config;
}

} // namespace toy
