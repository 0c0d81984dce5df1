// These passes know nothing of Toy. Lowering to shared dialects is what buys
// them.

#include "toy/Transforms/OptimizeLoops.h"
#include "toy/Compat/AffinePasses.h"

using namespace mlir;

void toy::buildOptimizeLoopsPipeline(OpPassManager &passes) {
  // A nest that writes a buffer moves into the nest that reads it.
  passes.addPass(affine::createLoopFusionPass());
  // A load then takes the value that was just stored, and the buffer goes.
  passes.addPass(affine::createAffineScalarReplacementPass());
}
