#include "toy/Pipelines/GPU.h"
#include "toy/Compat/GPUPasses.h"
#include "toy/Conversion/Passes.h"
#include "toy/GPU/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

static constexpr int64_t threadsPerBlock = 256;

void toy::buildToGPUPipeline(OpPassManager &passes) {
  OpPassManager &eachFunction = passes.nest<func::FuncOp>();
  eachFunction.addPass(createConvertLinalgToParallelLoopsPass());
  eachFunction.addPass(createFlattenLoopsPass());
  // The outer loop counts the blocks, and the inner one a block's threads.
  eachFunction.addPass(
      createParallelLoopTilingPass(threadsPerBlock, /*noMinMaxBounds=*/true));
  eachFunction.addPass(createGpuMapParallelLoopsPass());
  eachFunction.addPass(createConvertParallelLoopToGpuPass());
  eachFunction.addPass(createLowerAffinePass());
  eachFunction.addPass(createCanonicalizerPass());
  eachFunction.addPass(createMoveToDevicePass());

  // Each launch's body becomes a function, with what it uses as parameters.
  passes.addPass(createGpuLaunchSinkIndexComputationsPass());
  passes.addPass(createGpuKernelOutliningPass());
  passes.addPass(createGatherKernelsPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
}

void toy::buildPTXPipeline(OpPassManager &passes, StringRef arch) {
  GpuNVVMAttachTargetOptions target;
  target.chip = arch;
  target.features = "+ptx78";
  target.optLevel = 3;
  passes.addPass(createGpuNVVMAttachTarget(target));

  ConvertGpuOpsToNVVMOpsOptions conversion;
  conversion.useBarePtrCallConv = true;
  OpPassManager &kernels = passes.nest<gpu::GPUModuleOp>();
  kernels.addPass(createSCFToControlFlowPass());
  kernels.addPass(createConvertGpuOpsToNVVMOps(conversion));
  kernels.addPass(createReconcileUnrealizedCastsPass());

  GpuModuleToBinaryPassOptions output;
  output.compilationTarget = "isa";
  passes.addPass(createGpuModuleToBinaryPass(output));
}

void toy::buildHSACOPipeline(OpPassManager &passes, StringRef arch,
                             StringRef toolkit) {
  GpuROCDLAttachTargetOptions target;
  target.chip = arch;
  target.optLevel = 3;
  passes.addPass(createGpuROCDLAttachTarget(target));

  ConvertGpuOpsToROCDLOpsOptions conversion;
  conversion.chipset = arch;
  conversion.useBarePtrCallConv = true;
  OpPassManager &kernels = passes.nest<gpu::GPUModuleOp>();
  kernels.addPass(createSCFToControlFlowPass());
  kernels.addPass(createConvertGpuOpsToROCDLOps(conversion));
  kernels.addPass(createReconcileUnrealizedCastsPass());

  GpuModuleToBinaryPassOptions output;
  output.compilationTarget = "bin";
  output.toolkitPath = toolkit;
  passes.addPass(createGpuModuleToBinaryPass(output));
}

void toy::buildCUDAPipeline(OpPassManager &passes, StringRef arch) {
  buildPTXPipeline(passes, arch);
  // MLIR lowers only operations that say which stream they are in.
  passes.addNestedPass<func::FuncOp>(createGpuAsyncRegionPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createConvertToyToLLVMPass());
  GpuToLLVMConversionPassOptions conversion;
  conversion.kernelBarePtrCallConv = true;
  passes.addPass(createGpuToLLVMConversionPass(conversion));
  passes.addPass(createReconcileUnrealizedCastsPass());
}

void toy::registerGPUPipelines() {
  registerToyGPUPasses();
  PassPipelineRegistration<>("toy-to-gpu", "Lower linalg on buffers to kernels",
                             buildToGPUPipeline);
}
