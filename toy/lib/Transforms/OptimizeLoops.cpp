// A pass can run a pipeline of its own, on the operations that it chooses.

#include "toy/Compat/AffinePasses.h"
#include "toy/Hardening/Loops.h"
#include "toy/Transforms/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace toy {
#define GEN_PASS_DEF_OPTIMIZELOOPSPASS
#include "toy/Transforms/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

namespace {
struct OptimizeLoopsPass : toy::impl::OptimizeLoopsPassBase<OptimizeLoopsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    makePipeline().getDependentDialects(registry);
  }

  /// These know nothing of Toy. Lowering to shared dialects is what buys them.
  static OpPassManager makePipeline() {
    OpPassManager pipeline(func::FuncOp::getOperationName());
    pipeline.addPass(affine::createLoopFusionPass());
    pipeline.addPass(affine::createAffineScalarReplacementPass());
    return pipeline;
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isSafeToFuse(function) || !isQuickToFuse(function))
      return markAllAnalysesPreserved();
    OpPassManager pipeline = makePipeline();
    if (failed(runPipeline(pipeline, function)))
      signalPassFailure();
  }
};
} // namespace
