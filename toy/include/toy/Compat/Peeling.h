#pragma once

#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

/// Splits off the short last turn of each loop, even inside another such turn.
inline std::unique_ptr<mlir::Pass> createPeelAllLoopsPass() {
#if LLVM_VERSION_MAJOR >= 22
  mlir::SCFForLoopPeelingOptions options;
  options.skipPartial = false;
  return mlir::createSCFForLoopPeeling(options);
#else
  // Here the pass takes its options only as text.
  std::unique_ptr<mlir::Pass> pass = mlir::createForLoopPeelingPass();
  (void)pass->initializeOptions(
      "skip-partial=false",
      [](const llvm::Twine &cause) -> mlir::LogicalResult {
        llvm::report_fatal_error(cause);
      });
  return pass;
#endif
}

} // namespace toy
