#include "toy/Transforms/Simplify.h"
#include "toy/Compat/Canonicalizer.h"
#include "toy/Compat/Create.h"
#include "toy/Dialect/Ops.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/Passes.h"

#include <atomic>

using namespace mlir;
using namespace toy;

/// A splat stores its one element once, however large its shape is.
static DenseElementsAttr reshapeElements(DenseElementsAttr elements,
                                         Type type) {
  auto shaped = cast<ShapedType>(type);
  return elements.isSplat() ? elements.resizeSplat(shaped)
                            : elements.reshape(shaped);
}

static bool isCheapToCopy(DenseElementsAttr elements) {
  return elements.isSplat() || elements.size() <= 64;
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

/// A context never frees an attribute, so many shapes of one large literal
/// would fill the memory. Past an allowance, the program reshapes as it runs.
struct ReshapeLargeLiteral : OpRewritePattern<ReshapeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ReshapeOp op,
                                PatternRewriter &rewriter) const override {
    auto literal = op.getInput().getDefiningOp<ConstantOp>();
    if (!literal || isCheapToCopy(literal.getValue()) ||
        literal.getType() == op.getType() ||
        !canReshape(literal.getType(), op.getType()))
      return rewriter.notifyMatchFailure(op, "no large literal is reshaped");
    if (elementsLeft <= 0)
      return rewriter.notifyMatchFailure(op, "enough has been copied");
    elementsLeft -= literal.getValue().size();
    Location both = rewriter.getFusedLoc({op.getLoc(), literal.getLoc()});
    rewriter.replaceOp(
        op,
        createOp<ConstantOp>(
            rewriter, both, reshapeElements(literal.getValue(), op.getType())));
    return success();
  }

  /// Atomic, because the threads of a pass share its patterns.
  mutable std::atomic<int64_t> elementsLeft = 1 << 21;
};

/// A rule gives its result the locations of all that it matched. Along a chain
/// of reshapes that list would grow with every link, so a long one starts anew.
template <typename Op>
struct ShortenLocation : OpRewritePattern<Op> {
  explicit ShortenLocation(MLIRContext *context)
      : OpRewritePattern<Op>(context, /*benefit=*/10) {}

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    auto fused = dyn_cast<FusedLoc>(op.getLoc());
    if (!fused || fused.getLocations().size() <= 32)
      return rewriter.notifyMatchFailure(op, "the location is short");
    rewriter.modifyOpInPlace(op, [&] { op->setLoc(fused.getLocations()[0]); });
    return success();
  }
};
} // namespace

void toy::populateSimplifyPatterns(RewritePatternSet &patterns) {
  patterns.add<CancelTransposes, ReshapeLargeLiteral,
               ShortenLocation<ConstantOp>, ShortenLocation<ReshapeOp>>(
      patterns.getContext());
  populateWithGenerated(patterns);
}

void toy::addSimplifyPass(OpPassManager &passes, bool gatherConstants) {
  passes.addNestedPass<FuncOp>(
      createCanonicalizerPass(getCanonicalizerConfig(gatherConstants)));
}
