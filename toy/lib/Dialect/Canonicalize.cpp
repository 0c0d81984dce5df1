// Rewrites that leave a program's meaning alone, and give it less to do. MLIR's
// `-canonicalize` collects them from each operation with `hasCanonicalizer`,
// and applies them until none matches.

#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace toy;

namespace {
/// transpose(transpose(x)) is x.
struct SimplifyRedundantTranspose : OpRewritePattern<TransposeOp> {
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

void TransposeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                              MLIRContext *context) {
  patterns.add<SimplifyRedundantTranspose>(context);
}

/// A splat stores its one element once, however large its shape is.
static DenseElementsAttr reshapeElements(DenseElementsAttr elements,
                                         Type type) {
  auto shaped = cast<ShapedType>(type);
  return elements.isSplat() ? elements.resizeSplat(shaped)
                            : elements.reshape(shaped);
}

namespace {
#include "toy/Dialect/Canonicalize.cpp.inc"
} // namespace

void ReshapeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                            MLIRContext *context) {
  patterns.add<FoldConstantReshapeOptPattern>(context);
  patterns.add<RedundantReshapeOptPattern>(context);
  patterns.add<ReshapeReshapeOptPattern>(context);
}
