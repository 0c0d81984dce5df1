// Runs the turns of an `scf.forall` on POSIX threads. MLIR's own ways lead to
// OpenMP's runtime or to its async runtime, and this one needs neither.
//
// The loop's body moves to a function, the worker. It gets one pointer, to a
// struct of two counters and the values that the body uses from outside:
//
//   void *worker(struct Shared *all) {
//     long thread = all->threads++;
//     bool hasNext = thread < last && !pthread_create(&next, 0, worker, all);
//     for (long turn; (turn = all->turns++) < count;)
//       body(turn);
//     if (hasNext)
//       pthread_join(next, 0);
//   }
//
// If the system gives no more threads, those that run take all the turns.

#include "toy/Conversion/Functions.h"
#include "toy/Native/Passes.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/Transforms/RegionUtils.h"

namespace toy {
#define GEN_PASS_DEF_RUNONTHREADSPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;

static constexpr int64_t cacheLine = 64;

/// Each thread needs its own copy of the buffers that the body allocates. That
/// takes plain buffers of numbers, which no branch or inner loop decides on.
static bool canRunOnThreads(scf::ForallOp loop) {
  auto checkBuffer = [&](memref::AllocOp op) {
    bool isFit = op->getParentOp() == loop &&
                 toy::isPlainBuffer(op.getType()) &&
                 op.getType().getElementType().isF64() &&
                 llvm::any_of(op->getUsers(), llvm::IsaPred<memref::DeallocOp>);
    return isFit ? WalkResult::advance() : WalkResult::interrupt();
  };
  return loop.isNormalized() && !loop.getNumResults() &&
         loop.getDynamicUpperBound().empty() &&
         !loop.walk(checkBuffer).wasInterrupted();
}

namespace {
class ThreadedLoop {
public:
  ThreadedLoop(scf::ForallOp loop, int64_t mostThreads, SymbolTable &symbols)
      : loop(loop), symbols(symbols), builder(loop.getLoc(), loop),
        pointer(builder.getType<LLVM::LLVMPointerType>()),
        turns(computeProduct(loop.getStaticUpperBound())),
        threads(std::min(mostThreads, turns)) {}

  void lower() {
    Value thread = loop.getBody()->addArgument(builder.getIndexType(),
                                               builder.getUnknownLoc());
    for (auto buffer : llvm::to_vector(loop.getOps<memref::AllocOp>()))
      allocateForAll(buffer, thread);
    findCaptures();
    func::FuncOp worker = createWorker();
    builder.setInsertionPoint(loop);
    builder.create<func::CallOp>(worker, storeShared());
    loop.erase();
  }

private:
  enum Field { ThreadCounter, TurnCounter, FirstCapture };

  /// The buffer becomes the thread's part of one that lies outside the loop.
  void allocateForAll(memref::AllocOp buffer, Value thread) {
    int64_t bytes = llvm::alignTo(
        buffer.getType().getNumElements() * sizeof(double), cacheLine);
    builder.setInsertionPoint(loop);
    Value whole = builder.create<memref::AllocOp>(
        MemRefType::get(threads * bytes, builder.getI8Type()),
        builder.getI64IntegerAttr(cacheLine));
    builder.setInsertionPointAfter(loop);
    builder.create<memref::DeallocOp>(whole);

    builder.setInsertionPoint(buffer);
    Value start = builder.create<arith::MulIOp>(thread, index(bytes));
    for (Operation *user : llvm::make_early_inc_range(buffer->getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
    buffer->replaceAllUsesWith(builder.create<memref::ViewOp>(
        buffer.getType(), whole, start, ValueRange()));
    buffer.erase();
  }

  /// A constant is made again, so that LLVM still sees its value.
  void findCaptures() {
    LLVMTypeConverter types(builder.getContext());
    SmallVector<Type> fields(FirstCapture, builder.getI64Type());
    llvm::SetVector<Value> used;
    getUsedValuesDefinedAbove(loop.getRegion(), used);
    builder.setInsertionPointToStart(loop.getBody());
    for (Value value : used) {
      Operation *op = value.getDefiningOp();
      if (op && op->hasTrait<OpTrait::ConstantLike>()) {
        replaceAllUsesInRegionWith(value, builder.clone(*op)->getResult(0),
                                   loop.getRegion());
      } else {
        captures.push_back(value);
        fields.push_back(types.convertType(value.getType()));
      }
    }
    sharedType = LLVM::LLVMStructType::getLiteral(builder.getContext(), fields);
  }

  Value storeShared() {
    Value shared = allocateOnStack(sharedType);
    Value zero = builder.create<LLVM::ZeroOp>(builder.getI64Type());
    for (Field counter : {ThreadCounter, TurnCounter})
      builder.create<LLVM::StoreOp>(zero, addressOf(shared, counter));
    for (auto [position, value] : llvm::enumerate(captures)) {
      int field = FirstCapture + position;
      builder.create<LLVM::StoreOp>(convert(value, sharedType.getBody()[field]),
                                    addressOf(shared, field));
    }
    return shared;
  }

  func::FuncOp createWorker() {
    builder.clearInsertionPoint();
    auto worker = builder.create<func::FuncOp>(
        "worker.", builder.getFunctionType(pointer, pointer));
    toy::makeInternal(worker);
    symbols.insert(worker);
    builder.setInsertionPointToEnd(worker.addEntryBlock());
    Value shared = worker.getArgument(0);
    for (auto [position, value] : llvm::enumerate(captures)) {
      int field = FirstCapture + position;
      Value loaded = builder.create<LLVM::LoadOp>(sharedType.getBody()[field],
                                                  addressOf(shared, field));
      replaceAllUsesInRegionWith(value, convert(loaded, value.getType()),
                                 loop.getRegion());
    }

    Value null = builder.create<LLVM::ZeroOp>(pointer);
    Value thread = count(shared, ThreadCounter);
    // A pthread_t is as large as a pointer.
    Value next = allocateOnStack(pointer);
    Value hasNext = startNext(worker, thread, next, null);
    takeTurns(shared, thread);
    auto join = builder.create<scf::IfOp>(hasNext, /*withElseRegion=*/false);
    builder.create<func::ReturnOp>(null);
    builder.setInsertionPointToStart(join.thenBlock());
    callC("pthread_join", {builder.create<LLVM::LoadOp>(pointer, next), null});
    return worker;
  }

  /// Returns whether another thread has started.
  Value startNext(func::FuncOp worker, Value thread, Value next, Value null) {
    Value no = builder.create<arith::ConstantOp>(builder.getBoolAttr(false));
    auto branch = builder.create<scf::IfOp>(
        no.getType(), isBelow(thread, threads - 1), /*withElseRegion=*/true);
    OpBuilder::InsertionGuard restoreInsertionPoint(builder);
    builder.setInsertionPointToEnd(branch.thenBlock());
    Value function = builder.create<func::ConstantOp>(worker.getFunctionType(),
                                                      worker.getName());
    Value error =
        callC("pthread_create", {next, null, function, worker.getArgument(0)});
    Value hasStarted = builder.create<arith::CmpIOp>(
        arith::CmpIPredicate::eq, error,
        builder.create<LLVM::ZeroOp>(error.getType()));
    builder.create<scf::YieldOp>(hasStarted);
    builder.setInsertionPointToEnd(branch.elseBlock());
    builder.create<scf::YieldOp>(no);
    return branch.getResult(0);
  }

  void takeTurns(Value shared, Value thread) {
    Type type = builder.getIndexType();
    auto repeat = builder.create<scf::WhileOp>(type, ValueRange());
    OpBuilder::InsertionGuard restoreInsertionPoint(builder);
    builder.createBlock(&repeat.getBefore());
    Value turn = count(shared, TurnCounter);
    builder.create<scf::ConditionOp>(isBelow(turn, turns), turn);

    Block *body =
        builder.createBlock(&repeat.getAfter(), {}, type, builder.getLoc());
    turn = body->getArgument(0);
    SmallVector<Value> variables = loop.getInductionVars();
    for (auto [variable, size] : llvm::reverse(
             llvm::zip_equal(variables, loop.getStaticUpperBound()))) {
      variable.replaceAllUsesWith(
          builder.create<arith::RemUIOp>(turn, index(size)));
      turn = builder.create<arith::DivUIOp>(turn, index(size));
    }
    loop.getBody()->getArguments().back().replaceAllUsesWith(thread);
    auto end = builder.create<scf::YieldOp>();
    for (Operation &op :
         llvm::make_early_inc_range(loop.getBody()->without_terminator()))
      op.moveBefore(end);
  }

  Value index(int64_t number) {
    return builder.create<arith::ConstantIndexOp>(number);
  }

  Value isBelow(Value value, int64_t limit) {
    return builder.create<arith::CmpIOp>(arith::CmpIPredicate::slt, value,
                                         index(limit));
  }

  /// The cast cancels when the conversion to LLVM reaches its other side.
  Value convert(Value value, Type type) {
    return builder.create<UnrealizedConversionCastOp>(type, value).getResult(0);
  }

  Value addressOf(Value shared, int field) {
    return builder.create<LLVM::GEPOp>(pointer, sharedType, shared,
                                       ArrayRef<LLVM::GEPArg>{0, field});
  }

  /// Adds one to a counter, atomically, and returns its earlier value.
  Value count(Value shared, Field counter) {
    Value one = builder.create<LLVM::ConstantOp>(builder.getI64Type(), 1);
    Value earlier = builder.create<LLVM::AtomicRMWOp>(
        LLVM::AtomicBinOp::add, addressOf(shared, counter), one,
        LLVM::AtomicOrdering::monotonic);
    return builder.create<arith::IndexCastOp>(builder.getIndexType(), earlier);
  }

  /// At the function's start, since inside a loop the stack would grow.
  Value allocateOnStack(Type type) {
    OpBuilder::InsertionGuard restoreInsertionPoint(builder);
    builder.setInsertionPointToStart(&builder.getBlock()
                                          ->getParent()
                                          ->getParentOfType<func::FuncOp>()
                                          .front());
    Value one = builder.create<LLVM::ConstantOp>(builder.getI64Type(), 1);
    return builder.create<LLVM::AllocaOp>(pointer, type, one);
  }

  /// Calls a function of the C library that returns an int.
  Value callC(StringRef name, ValueRange arguments) {
    auto callee = symbols.lookup<func::FuncOp>(name);
    if (!callee) {
      callee = func::FuncOp::create(
          builder.getUnknownLoc(), name,
          builder.getFunctionType(arguments.getTypes(), builder.getI32Type()));
      callee.setPrivate();
      symbols.insert(callee);
    }
    return builder.create<func::CallOp>(callee, arguments).getResult(0);
  }

  scf::ForallOp loop;
  SymbolTable &symbols;
  ImplicitLocOpBuilder builder;
  Type pointer;
  int64_t turns, threads;
  SmallVector<Value> captures;
  LLVM::LLVMStructType sharedType;
};

struct RunOnThreadsPass : toy::impl::RunOnThreadsPassBase<RunOnThreadsPass> {
  using RunOnThreadsPassBase::RunOnThreadsPassBase;

  void runOnOperation() override {
    // A loop inside another already runs on one of the threads.
    SmallVector<scf::ForallOp> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](scf::ForallOp loop) {
      loops.push_back(loop);
      return WalkResult::skip();
    });
    SymbolTable symbols(getOperation());
    for (scf::ForallOp loop : llvm::make_filter_range(loops, canRunOnThreads))
      ThreadedLoop(loop, threads, symbols).lower();
  }
};
} // namespace
