// Hardening: skip it on a first reading. Folding thousands of reshapes must not
// take memory as the square of their number.

#include "toy/Hardening/LongReshapes.h"
#include "toy/Compat/GreedyConfig.h"
#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace toy {
#define GEN_PASS_DEF_FOLDLONGRESHAPESPASS
#include "toy/Hardening/LongReshapes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static constexpr size_t maxFusedLocations = 32;
static constexpr int64_t maxCopiedElements = 1 << 21;

static bool isLargeLiteral(DenseElementsAttr elements) {
  return !elements.isSplat() && elements.size() > maxSmallLiteral;
}

/// The literal may also be a part of another attribute.
static bool holdsLargeLiteral(Operation &op) {
  auto check = [](DenseElementsAttr elements) {
    return isLargeLiteral(elements) ? WalkResult::interrupt()
                                    : WalkResult::skip();
  };
  return !op.getNumOperands() && op.getAttrDictionary()
                                     .walk<WalkOrder::PreOrder>(check)
                                     .wasInterrupted();
}

static bool hasLongReshapes(FuncOp function) {
  size_t reshapes = llvm::range_size(function.getOps<ReshapeOp>());
  return reshapes >= maxFusedLocations ||
         (reshapes && llvm::any_of(function.front(), holdsLargeLiteral));
}

namespace {
/// Like many of MLIR's own patterns, it asks the pass whether to go ahead.
struct ReshapeLargeLiteral : OpRewritePattern<ReshapeOp> {
  using ControlFn = function_ref<bool(DenseElementsAttr)>;

  ReshapeLargeLiteral(MLIRContext *context, ControlFn mayCopy)
      : OpRewritePattern(context), mayCopy(mayCopy) {}

  LogicalResult matchAndRewrite(ReshapeOp op,
                                PatternRewriter &rewriter) const override {
    auto literal = op.getInput().getDefiningOp<ConstantOp>();
    if (!literal || !isLargeLiteral(literal.getValue()) ||
        literal.getType() == op.getType() ||
        !canReshape(literal.getType(), op.getType()))
      return rewriter.notifyMatchFailure(op, "no large literal is reshaped");
    if (!mayCopy(literal.getValue()))
      return rewriter.notifyMatchFailure(op, "enough has been copied");
    Location both = rewriter.getFusedLoc({op.getLoc(), literal.getLoc()});
    rewriter.replaceOp(op, rewriter.create<ConstantOp>(
                               both, literal.getValue().reshape(op.getType())));
    return success();
  }

  const ControlFn mayCopy;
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
    if (!fused || fused.getLocations().size() <= maxFusedLocations)
      return rewriter.notifyMatchFailure(op, "the location is short");
    rewriter.modifyOpInPlace(op, [&] { op->setLoc(fused.getLocations()[0]); });
    return success();
  }
};

struct FoldLongReshapesPass
    : toy::impl::FoldLongReshapesPassBase<FoldLongReshapesPass> {
  void runOnOperation() override {
    auto functions = llvm::to_vector(llvm::make_filter_range(
        getOperation().getOps<FuncOp>(), hasLongReshapes));
    if (functions.empty())
      return markAllAnalysesPreserved();

    // A context never frees an attribute, so many shapes of one large literal
    // would fill the memory. Past the allowance, a program reshapes as it runs.
    int64_t allowance = maxCopiedElements;
    auto mayCopy = [&](DenseElementsAttr elements) {
      if (allowance <= 0)
        return false;
      allowance -= elements.size();
      return true;
    };

    // Any other rewrite may be what brings a literal to a reshape.
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    for (RegisteredOperationName name :
         context->getRegisteredOperationsByDialect("toy"))
      name.getCanonicalizationPatterns(patterns, context);
    patterns.add<ReshapeLargeLiteral>(context, mayCopy);
    patterns.add<ShortenLocation<ConstantOp>, ShortenLocation<ReshapeOp>>(
        context);

    FrozenRewritePatternSet frozen(std::move(patterns));
    // As in `-canonicalize`, it is no error to stop before nothing matches.
    for (FuncOp function : functions)
      (void)applyPatternsGreedily(function, frozen, getTopDownConfig());
  }
};
} // namespace
