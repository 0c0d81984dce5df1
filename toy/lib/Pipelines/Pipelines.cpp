// The order of the passes. A nested pass runs on each function in turn, and the
// verifier runs after every pass.

#include "toy/Pipelines/Pipelines.h"
//% if affine
#include "toy/Conversion/Passes.h"
//% endif
#include "toy/Dialect/Ops.h"
//% if inlining
#include "toy/Hardening/Calls.h"
//% endif
//% if llvm
#include "toy/Hardening/LLVM.h"
//% endif
#include "toy/Hardening/LongReshapes.h"
//% if affine
#include "toy/Hardening/Loops.h"
//% endif
//% if llvm
#include "toy/Target/Passes.h"
//% endif
//% if inlining
#include "toy/Transforms/Passes.h"
//% endif

//% if llvm
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
//% endif
//% if affine
#include "mlir/Dialect/Func/IR/FuncOps.h"
//% endif
//% if llvm
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
//% endif
#include "mlir/Transforms/Passes.h"

using namespace mlir;

//% if inlining
void toy::buildInlinePipeline(OpPassManager &passes) {
  passes.addPass(createPrepareCallsPass());
  passes.addPass(createCheckCallsPass()); // Hardening.
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createInlineLargeProgramsPass()); // Hardening.
  // By default the inliner canonicalizes as it goes. That could delete an
  // unused operation before shape inference has seen the mistake in it.
  passes.addPass(createInlinerPass({}, /*defaultPipelineBuilder=*/nullptr));
}

//% endif
void toy::buildSimplifyPipeline(OpPassManager &passes) {
  //% if inlining
  buildInlinePipeline(passes);
  passes.addNestedPass<FuncOp>(createShapeInferencePass());
  //% endif
  passes.addPass(createFoldLongReshapesPass()); // Hardening.
  passes.addNestedPass<FuncOp>(createCanonicalizerPass());
  //% if inlining
  passes.addNestedPass<FuncOp>(createCSEPass());
  //% endif
}
//% if affine

void toy::buildToAffinePipeline(OpPassManager &passes,
                                const ToAffineOptions &options) {
  passes.addPass(createIsolateMainPass());
  passes.addPass(createSinkLiteralsPass()); // Hardening.
  passes.addPass(createConvertToyToAffinePass());
  passes.addPass(createSplitMainPass()); // Hardening.
  OpPassManager &eachFunction = passes.nest<func::FuncOp>();
  eachFunction.addPass(createCanonicalizerPass());
  eachFunction.addPass(createCSEPass());
  // Hardening: this runs `buildOptimizeLoopsPipeline` only where that is safe.
  if (options.optimize)
    eachFunction.addPass(createOptimizeLoopsPass());
}
//% endif
//% if llvm

void toy::buildToLLVMPipeline(OpPassManager &passes,
                              const ToLLVMOptions &options) {
  passes.addPass(createSharePrintsPass()); // Hardening.
  passes.addPass(createConvertToyToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(createEntryPointPass());
  passes.addPass(createLimitOptimizationPass()); // Hardening.
  // A buffer became a struct of address, sizes and strides. Folding unpacks it.
  passes.addNestedPass<LLVM::LLVMFuncOp>(createCanonicalizerPass());
  passes.addPass(createAuditPass()); // Hardening.
  if (options.lineTables) {
    passes.addPass(createFlattenLocationsPass());
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  }
}
//% endif
