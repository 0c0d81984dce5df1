// Nearly all of these passes are MLIR's own. `-mlir-print-ir-after-all` shows
// the flag of each, with which it can be tried alone in toy-opt.

#include "toy/Pipelines/Linalg.h"
#include "toy/Compat/Peeling.h"
#include "toy/Conversion/Passes.h"
#include "toy/Hardening/Steps.h"
#include "toy/Native/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void toy::buildToLinalgPipeline(OpPassManager &passes) {
  passes.addPass(createConvertToyToLinalgPass());
  // A chain of element-wise steps becomes one linalg.generic.
  passes.addPass(createLinalgElementwiseOpFusionPass());
  // The last step then writes straight into the caller's buffer.
  passes.addPass(bufferization::createEmptyTensorEliminationPass());
  passes.addPass(createCanonicalizerPass());
}

void toy::buildBufferizePipeline(OpPassManager &passes) {
  // It looks at a whole function, and copies a tensor only where writing in
  // place would change what a later step reads.
  passes.addPass(bufferization::createOneShotBufferizePass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(createCanonicalizerPass());
  passes.addNestedPass<func::FuncOp>(
      bufferization::createBufferLoopHoistingPass());
  bufferization::BufferDeallocationPipelineOptions deallocation;
  bufferization::buildBufferDeallocationPipeline(passes, deallocation);
  passes.addPass(createLowerCopiesPass());
}

void toy::buildLowerVectorsPipeline(OpPassManager &passes) {
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(createOutlineLoopsPass()); // Hardening.
  passes.addPass(createWidenSumsPass());
  passes.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  passes.addPass(memref::createFoldMemRefAliasOpsPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(arith::createArithExpandOpsPass());
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createUBToLLVMConversionPass());
}

/// Schedule.mlir calls this by name, because a script cannot give a pass its
/// options in one way in MLIR 20 to 22.
static void buildPeelLoopsPipeline(OpPassManager &passes) {
  passes.addPass(toy::createPeelAllLoopsPass());
  passes.addPass(createCanonicalizerPass());
}

void toy::registerLinalgPipelines() {
  registerToyNativePasses();
  registerToyStepHardeningPasses();
  PassPipelineRegistration<>("toy-to-linalg",
                             "Lower Toy to linalg on tensors, and fuse",
                             buildToLinalgPipeline);
  PassPipelineRegistration<>("toy-bufferize",
                             "Give the tensors buffers, and free them",
                             buildBufferizePipeline);
  PassPipelineRegistration<>("toy-lower-vectors",
                             "Lower linalg and vectors for toy-to-llvm",
                             buildLowerVectorsPipeline);
  PassPipelineRegistration<>(
      "toy-peel-loops",
      "Split off the last turn of each loop where it is short",
      buildPeelLoopsPipeline);
}
