// Nearly all of these passes are MLIR's own. They are named as on the command
// line, so each can be tried alone in toy-opt.

#include "toy/Pipelines/Linalg.h"
#include "toy/Conversion/Passes.h"
#include "toy/Hardening/Steps.h"
#include "toy/Native/Passes.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void toy::addPassesByName(OpPassManager &passes, const Twine &text) {
  if (failed(parsePassPipeline(text.str(), passes)))
    llvm::report_fatal_error("a wrong pipeline: " + text);
}

void toy::buildToLinalgPipeline(OpPassManager &passes) {
  passes.addPass(createConvertToyToLinalgPass());
  addPassesByName(
      passes,
      // A chain of element-wise steps becomes one linalg.generic.
      "linalg-fuse-elementwise-ops,"
      // The last step then writes straight into the caller's buffer.
      "eliminate-empty-tensors, canonicalize");
}

void toy::buildBufferizePipeline(OpPassManager &passes) {
  addPassesByName(
      passes,
      // It looks at a whole function, and copies a tensor only where
      // writing in place would change what a later step reads.
      "one-shot-bufferize, canonicalize, cse, canonicalize,"
      "func.func(buffer-loop-hoisting), buffer-deallocation-pipeline");
  passes.addPass(createLowerCopiesPass());
}

void toy::buildLowerVectorsPipeline(OpPassManager &passes) {
  addPassesByName(passes, "convert-linalg-to-loops");
  passes.addPass(createOutlineLoopsPass()); // Hardening.
  addPassesByName(
      passes, "convert-vector-to-scf{full-unroll},"
              "fold-memref-alias-ops, expand-strided-metadata, lower-affine,"
              "arith-expand, convert-vector-to-llvm, convert-ub-to-llvm");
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
  // A script cannot give a pass options in one way in MLIR 20 to 22.
  PassPipelineRegistration<>(
      "toy-peel-loops",
      "Split off the last turn of each loop where it is short",
      [](OpPassManager &passes) {
        addPassesByName(
            passes, "scf-for-loop-peeling{skip-partial=false}, canonicalize");
      });
}
