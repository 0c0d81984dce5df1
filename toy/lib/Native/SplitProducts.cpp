// The panels of a product do not depend on each other, and `scf.forall` says
// so. No sum is split, so each element is added up in the same order as before.

#include "toy/Native/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace toy {
#define GEN_PASS_DEF_SPLITPRODUCTSPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;

/// A product with fewer multiplications ends before a thread has started.
static constexpr int64_t leastWork = 1 << 25;

static tensor::ExtractSliceOp takeColumns(OpBuilder &builder, Value matrix,
                                          OpFoldResult first, int64_t count) {
  int64_t rows = cast<RankedTensorType>(matrix.getType()).getDimSize(0);
  SmallVector<OpFoldResult> offsets = {builder.getIndexAttr(0), first},
                            sizes = {builder.getIndexAttr(rows),
                                     builder.getIndexAttr(count)},
                            strides(2, builder.getIndexAttr(1));
  return builder.create<tensor::ExtractSliceOp>(matrix.getLoc(), matrix,
                                                offsets, sizes, strides);
}

/// Computes those columns of `product` that `slice` takes of the result.
static Value computePanel(OpBuilder &builder, linalg::MatmulOp product,
                          tensor::ExtractSliceOp slice) {
  Value start = slice;
  if (auto fill = product.getOutputs()[0].getDefiningOp<linalg::FillOp>())
    start = clone(builder, fill, slice.getType(), {fill.value(), slice})
                ->getResult(0);
  Value b = takeColumns(builder, product.getInputs()[1],
                        slice.getMixedOffsets()[1], slice.getStaticSize(1));
  return clone(builder, product, slice.getType(),
               {product.getInputs()[0], b, start})
      ->getResult(0);
}

static void splitIntoPanels(linalg::MatmulOp product, int64_t columns,
                            int64_t width) {
  Location at = product.getLoc();
  OpBuilder builder(product);
  Value result = product.getOutputs()[0];
  if (auto fill = result.getDefiningOp<linalg::FillOp>())
    result = fill.output();

  auto loop = builder.create<scf::ForallOp>(
      at, ArrayRef<OpFoldResult>(builder.getIndexAttr(columns / width)), result,
      /*mapping=*/std::nullopt);
  builder.setInsertionPointToStart(loop.getBody());
  OpFoldResult first = affine::makeComposedFoldedAffineApply(
      builder, at, builder.getAffineDimExpr(0) * width,
      {loop.getInductionVar(0)});
  Value shared = loop.getRegionIterArgs()[0];
  tensor::ExtractSliceOp slice = takeColumns(builder, shared, first, width);
  Value panel = computePanel(builder, product, slice);
  builder.setInsertionPointToStart(loop.getTerminator().getBody());
  builder.create<tensor::ParallelInsertSliceOp>(
      at, panel, shared, slice.getMixedOffsets(), slice.getMixedSizes(),
      slice.getMixedStrides());
  result = loop.getResult(0);

  if (int64_t rest = columns % width) {
    builder.setInsertionPoint(product);
    slice = takeColumns(builder, result, builder.getIndexAttr(columns - rest),
                        rest);
    result = builder.create<tensor::InsertSliceOp>(
        at, computePanel(builder, product, slice), result,
        slice.getMixedOffsets(), slice.getMixedSizes(),
        slice.getMixedStrides());
  }
  product->replaceAllUsesWith(ValueRange(result));
  product.erase();
}

namespace {
struct SplitProductsPass : toy::impl::SplitProductsPassBase<SplitProductsPass> {
  using SplitProductsPassBase::SplitProductsPassBase;

  void runOnOperation() override {
    getOperation()->walk([&](linalg::MatmulOp product) {
      if (!product.hasPureTensorSemantics() || product.hasDynamicShape() ||
          product.hasUserDefinedMaps())
        return;
      SmallVector<int64_t> sizes(product.getStaticLoopRanges());
      if (width && sizes[1] >= 2 * width &&
          sizes[0] * sizes[1] * sizes[2] >= leastWork)
        splitIntoPanels(product, sizes[1], width);
    });
  }
};
} // namespace
