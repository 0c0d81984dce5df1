// Gives the passes on the way to a GPU the names that they have in MLIR 22.

#pragma once

#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/SCFToGPU/SCFToGPUPass.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

#if LLVM_VERSION_MAJOR < 22
inline std::unique_ptr<mlir::Pass>
createConvertGpuOpsToROCDLOps(mlir::ConvertGpuOpsToROCDLOpsOptions options) {
  return mlir::createLowerGpuOpsToROCDLOpsPass(
      options.chipset, options.indexBitwidth, options.useBarePtrCallConv,
      options.runtime);
}
#endif

#if LLVM_VERSION_MAJOR < 21
inline std::unique_ptr<mlir::Pass> createConvertParallelLoopToGpuPass() {
  return mlir::createParallelLoopToGpuPass();
}

inline std::unique_ptr<mlir::Pass> createGpuLaunchSinkIndexComputationsPass() {
  return mlir::createGpuLauchSinkIndexComputationsPass();
}

inline std::unique_ptr<mlir::Pass> createSCFToControlFlowPass() {
  return mlir::createConvertSCFToCFPass();
}
#endif

} // namespace toy
