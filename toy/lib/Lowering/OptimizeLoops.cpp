// A pass can run a pipeline of its own, on the operations that it chooses.

#include "toy/Compat/AffinePasses.h"
#include "toy/Lowering/Affine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace toy;

namespace {
struct OptimizeLoopsPass
    : PassWrapper<OptimizeLoopsPass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OptimizeLoopsPass)

  StringRef getName() const override { return "OptimizeLoops"; }
  StringRef getArgument() const override { return "toy-optimize-loops"; }
  StringRef getDescription() const override {
    return "Fuse loops and forward stores, where that is safe and quick";
  }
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

std::unique_ptr<Pass> toy::createOptimizeLoopsPass() {
  return std::make_unique<OptimizeLoopsPass>();
}
