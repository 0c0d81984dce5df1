#include "toy/Transforms/Simplify.h"
#include "toy/Compat/Canonicalizer.h"
#include "toy/Dialect/Ops.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace toy;

/// A splat stores its one element once, however large its shape is.
static DenseElementsAttr reshapeElements(DenseElementsAttr elements,
                                         Type type) {
  auto shaped = cast<ShapedType>(type);
  return elements.isSplat() ? elements.resizeSplat(shaped)
                            : elements.reshape(shaped);
}

namespace {
#include "toy/Transforms/ReshapeRules.cpp.inc"

/// transpose(transpose(x)) is x.
struct CancelTransposes : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp outer,
                                PatternRewriter &rewriter) const override {
    auto inner = outer.getInput().getDefiningOp<TransposeOp>();
    if (!inner)
      return rewriter.notifyMatchFailure(outer, "the input is no transpose");
    Value original = inner.getInput();
    if (outer.getType().hasRank() && outer.getType() != original.getType())
      return rewriter.notifyMatchFailure(outer, "a known shape would be lost");
    // The inner one may have other users. If not, it is pure and so is erased.
    rewriter.replaceOp(outer, original);
    return success();
  }
};
} // namespace

void toy::populateSimplifyPatterns(RewritePatternSet &patterns) {
  patterns.add<CancelTransposes>(patterns.getContext());
  populateWithGenerated(patterns);
}

void toy::addSimplifyPass(OpPassManager &passes, bool gatherConstants) {
  passes.addNestedPass<FuncOp>(
      createCanonicalizerPass(getCanonicalizerConfig(gatherConstants)));
}
