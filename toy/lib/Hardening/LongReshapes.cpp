// Hardening: skip it on a first reading.

#include "toy/Hardening/LongReshapes.h"
#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

#include "mlir/IR/PatternMatch.h"

#include <atomic>

using namespace mlir;
using namespace toy;

bool toy::isCheapToCopy(DenseElementsAttr elements) {
  return elements.isSplat() || elements.size() <= 64;
}

namespace {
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
    rewriter.replaceOp(op, rewriter.create<ConstantOp>(
                               both, literal.getValue().reshape(op.getType())));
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

void toy::populateLongReshapePatterns(RewritePatternSet &patterns) {
  patterns.add<ReshapeLargeLiteral, ShortenLocation<ConstantOp>,
               ShortenLocation<ReshapeOp>>(patterns.getContext());
}
