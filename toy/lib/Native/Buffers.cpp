// Three small passes that follow bufferization, so that the code needs nothing
// but the C library, survives a lack of memory, and can work in place.

#include "toy/Conversion/Functions.h"
#include "toy/Native/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace toy {
#define GEN_PASS_DEF_ALLOWOVERLAPPASS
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

/// Whether `first` starts before `second` ends.
static Value startsBeforeEnd(OpBuilder &builder, Value first, Value second) {
  Location at = first.getLoc();
  using AddressOp = memref::ExtractAlignedPointerAsIndexOp;
  Value bytes = builder.create<arith::ConstantIndexOp>(
      at, cast<MemRefType>(second.getType()).getNumElements() * sizeof(double));
  Value end = builder.create<arith::AddIOp>(
      at, builder.create<AddressOp>(at, second), bytes);
  Value start = builder.create<AddressOp>(at, first);
  return builder.create<arith::CmpIOp>(at, arith::CmpIPredicate::ult, start,
                                       end);
}

static Value lastOverlapsAnother(OpBuilder &builder, ValueRange buffers) {
  Location at = buffers.back().getLoc();
  Value any = builder.create<arith::ConstantOp>(at, builder.getBoolAttr(false));
  for (Value other : buffers.drop_back()) {
    Value before = startsBeforeEnd(builder, other, buffers.back());
    Value after = startsBeforeEnd(builder, buffers.back(), other);
    any = builder.create<arith::OrIOp>(
        at, any, builder.create<arith::AndIOp>(at, before, after));
  }
  return any;
}

/// Has `function` write to a new buffer, and copies that to the last of
/// `buffers`. Returns the status.
static Value callThroughCopy(OpBuilder &builder, func::FuncOp function,
                             SmallVector<Value> buffers) {
  Location at = function.getLoc();
  Value result = buffers.back();
  Value copy = buffers.back() =
      builder.create<memref::AllocOp>(at, cast<MemRefType>(result.getType()));
  Value one =
      builder.create<arith::ConstantOp>(at, builder.getI32IntegerAttr(1));
  auto fail = [&](OpBuilder &body, Location) {
    body.create<scf::YieldOp>(at, one);
  };
  auto callAndCopy = [&](OpBuilder &body, Location) {
    Value status =
        body.create<func::CallOp>(at, function, buffers).getResult(0);
    Value hasWritten =
        body.create<arith::CmpIOp>(at, arith::CmpIPredicate::ne, status, one);
    body.create<scf::IfOp>(at, hasWritten, [&](OpBuilder &then, Location) {
      then.create<memref::CopyOp>(at, copy, result);
      then.create<scf::YieldOp>(at);
    });
    body.create<scf::YieldOp>(at, status);
  };
  auto check =
      builder.create<scf::IfOp>(at, isNull(builder, copy), fail, callAndCopy);
  builder.create<memref::DeallocOp>(at, copy);
  return check.getResult(0);
}

static void allowOverlap(func::FuncOp function) {
  Location at = function.getLoc();
  OpBuilder builder(function);
  auto caller = builder.create<func::FuncOp>(at, function.getName(),
                                             function.getFunctionType());
  function.setName((caller.getName() + ".disjoint").str());
  toy::makeInternal(function);

  builder.setInsertionPointToEnd(caller.addEntryBlock());
  SmallVector<Value> buffers(caller.getArguments());
  auto choice = builder.create<scf::IfOp>(
      at, lastOverlapsAnother(builder, buffers),
      [&](OpBuilder &body, Location) {
        body.create<scf::YieldOp>(at, callThroughCopy(body, function, buffers));
      },
      [&](OpBuilder &body, Location) {
        auto call = body.create<func::CallOp>(at, function, buffers);
        body.create<scf::YieldOp>(at, call.getResults());
      });
  builder.create<func::ReturnOp>(at, choice.getResults());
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
    if (function.isPrivate() || function.getNumResults())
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

struct AllowOverlapPass : toy::impl::AllowOverlapPassBase<AllowOverlapPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      unsigned count = function.getNumArguments();
      if (function.isPublic() && function.getNumResults() == 1 && count > 1 &&
          function.getArgAttr(count - 1,
                              LLVM::LLVMDialect::getNoAliasAttrName()))
        allowOverlap(function);
    }
  }
};
} // namespace
