// Runs any of the passes, alone or in any order, as `mlir-opt` does.

#include "toy/Driver/Dialects.h"
//% if affine
#include "toy/Compat/AffinePasses.h"
//% endif
//% if inlining
#include "toy/Transforms/Inlining.h"
#include "toy/Transforms/ShapeInference.h"
//% endif

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::registerPass([] { return mlir::createCSEPass(); });
  //% if simplify
  mlir::registerPass([] { return mlir::createCanonicalizerPass(); });
  //% endif
  //% if inlining
  mlir::registerPass(toy::createInlinePass);
  mlir::registerPass(toy::createShapeInferencePass);
  //% endif
  //% if affine
  mlir::registerPass(toy::createLowerToAffinePass);
  mlir::registerPass(toy::createOptimizeLoopsPass);
  mlir::registerPass([] { return mlir::affine::createLoopFusionPass(); });
  mlir::registerPass(mlir::affine::createAffineScalarReplacementPass);
  //% endif
  //% if llvm
  mlir::registerPass(toy::createLowerToLLVMPass);
  mlir::registerPass(toy::createAuditPass);
  //% endif

  mlir::DialectRegistry registry;
  toy::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Toy's passes, one by one\n", registry));
}
