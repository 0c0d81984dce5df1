// Two small passes that follow bufferization, so that the code needs nothing
// but the C library, and survives a lack of memory.

#include "toy/Native/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace toy {
#define GEN_PASS_DEF_CHECKALLOCATIONSPASS
#define GEN_PASS_DEF_LOWERCOPIESPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;

static Value isNull(OpBuilder &builder, Value buffer) {
  Location at = buffer.getLoc();
  Value address =
      builder.create<memref::ExtractAlignedPointerAsIndexOp>(at, buffer);
  Value zero = builder.create<arith::ConstantIndexOp>(at, 0);
  return builder.create<arith::CmpIOp>(at, arith::CmpIPredicate::eq, address,
                                       zero);
}

namespace {
struct LowerCopiesPass : toy::impl::LowerCopiesPassBase<LowerCopiesPass> {
  void runOnOperation() override {
    getOperation()->walk([](memref::CopyOp copy) {
      OpBuilder(copy).create<linalg::CopyOp>(copy.getLoc(), copy.getSource(),
                                             copy.getTarget());
      copy.erase();
    });
  }
};

/// All buffers are allocated first and freed last, and the work in between is
/// done only if each is there. Freeing a null pointer is harmless.
struct CheckAllocationsPass
    : toy::impl::CheckAllocationsPassBase<CheckAllocationsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (function.isExternal() || function.getNumResults())
      return;
    Block &body = function.front();
    SmallVector<memref::AllocOp> allocations;
    function.walk([&](memref::AllocOp op) { allocations.push_back(op); });
    for (memref::AllocOp op : allocations)
      if (op->getBlock() != &body || op->getNumOperands()) {
        op.emitError(
            "an exported function needs its buffers outside of all "
            "loops, and of fixed sizes: the schedule must see to that");
        return signalPassFailure();
      }

    Location at = function.getLoc();
    Operation *end = body.getTerminator();
    auto work =
        llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
    OpBuilder builder(end);
    Value isShort =
        builder.create<arith::ConstantOp>(at, builder.getBoolAttr(false));
    for (memref::AllocOp op : allocations)
      isShort = builder.create<arith::OrIOp>(at, isShort, isNull(builder, op));
    auto check =
        builder.create<scf::IfOp>(at, isShort, /*withElseRegion=*/true);
    for (Operation *op : work)
      if (!isa<memref::AllocOp>(op))
        op->moveBefore(isa<memref::DeallocOp>(op) ? end : check.elseYield());

    Value status =
        builder.create<arith::ExtUIOp>(at, builder.getI32Type(), isShort);
    end->setOperands(status);
    function.setType(
        builder.getFunctionType(function.getArgumentTypes(), status.getType()));
  }
};
} // namespace
