// The last block of a product may have any width. LLVM carries a vector around
// a loop in registers only if its length is a power of two. Any other it takes
// apart in each turn, which is many times slower. So such sums get more lanes.

#include "toy/Native/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace toy {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;

/// Gives an operation this vector with zeros at its end.
static void padWithZeros(OpOperand &operand) {
  auto narrow = cast<VectorType>(operand.get().getType());
  VectorType wide = VectorType::Builder(narrow).setDim(
      narrow.getRank() - 1, llvm::PowerOf2Ceil(narrow.getShape().back()));
  OpBuilder builder(operand.getOwner());
  Location at = operand.get().getLoc();
  Value zeros =
      builder.create<arith::ConstantOp>(at, builder.getZeroAttr(wide));
  SmallVector<int64_t> offsets(wide.getRank(), 0), strides(wide.getRank(), 1);
  operand.set(builder.create<vector::InsertStridedSliceOp>(
      at, operand.get(), zeros, offsets, strides));
}

/// Returns the argument of `loop` that holds the sum, if nothing else uses it.
static BlockArgument findSum(scf::ForOp loop, vector::OuterProductOp product) {
  auto sum = dyn_cast_if_present<BlockArgument>(product.getAcc());
  OpOperand *next = sum ? loop.getTiedLoopYieldedValue(sum) : nullptr;
  bool isAlone = next && next->get() == product.getResult() &&
                 sum.hasOneUse() && product->hasOneUse();
  return isAlone ? sum : nullptr;
}

static void widenSum(vector::OuterProductOp product) {
  auto loop = dyn_cast<scf::ForOp>(product->getParentOp());
  BlockArgument sum = loop ? findSum(loop, product) : nullptr;
  VectorType narrow = product.getResultVectorType();
  if (!sum || narrow.getRank() != 2 || narrow.isScalable() ||
      llvm::isPowerOf2_64(narrow.getDimSize(1)))
    return;

  OpOperand *start = loop.getTiedLoopInit(sum);
  padWithZeros(*start);
  padWithZeros(product.getRhsMutable());
  Value total = loop.getTiedLoopResult(sum);
  for (Value value : {Value(sum), Value(product), total})
    value.setType(start->get().getType());

  OpBuilder builder(loop->getNextNode());
  auto wanted = builder.create<vector::ExtractStridedSliceOp>(
      loop.getLoc(), total, ArrayRef<int64_t>{0, 0}, narrow.getShape(),
      ArrayRef<int64_t>{1, 1});
  total.replaceAllUsesExcept(wanted, wanted);
}

namespace {
struct WidenSumsPass : toy::impl::WidenSumsPassBase<WidenSumsPass> {
  void runOnOperation() override { getOperation()->walk(widenSum); }
};
} // namespace
