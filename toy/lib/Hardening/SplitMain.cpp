// Hardening: skip it on a first reading.
//
// Inlining leaves one function, and the time of loop fusion and of code
// generation grows much faster than a function's length. So a long `main`
// becomes calls of short parts, and each buffer lives only while it is needed.

#include "toy/Hardening/Loops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace toy {
#define GEN_PASS_DEF_SPLITMAINPASS
#include "toy/Hardening/Loops.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

// Cost is counted in single stores.
static constexpr int64_t costOfLoop = 16;
static constexpr int64_t maxUnsplitCost = 64 * costOfLoop;
static constexpr int64_t maxPartCost = 16 * costOfLoop;
static constexpr int64_t maxPartBytes = int64_t(256) << 20;
static constexpr int64_t maxLiveGiB = 2;

static int64_t getBytes(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getNumElements() * sizeof(double);
}

/// A literal loses its location when equal ones are merged; its users do not.
static Location findLine(Value buffer) {
  Location location = buffer.getLoc();
  for (Operation *user : buffer.getUsers())
    if (isa<UnknownLoc>(location))
      location = user->getLoc();
  return location;
}

/// The splitter puts these where they are needed, and in no part of their own.
static bool managesBuffer(Operation *op) {
  return isa<memref::AllocOp, memref::DeallocOp, memref::GetGlobalOp>(op);
}

/// Whether `main` is as the conversion leaves it: it has no calls, only buffers
/// of a fixed size, and no scalar that outlives the next store or loop.
static bool canSplit(func::FuncOp main) {
  if (!main.getBody().hasOneBlock() || main.getNumArguments() ||
      main.getNumResults())
    return false;
  DenseSet<Operation *> scalars;
  auto isAvailable = [&](Value value) {
    Operation *source = value.getDefiningOp();
    return value.getParentBlock() != &main.front() || managesBuffer(source) ||
           scalars.contains(source);
  };
  for (Operation &op : main.front()) {
    if (auto allocation = dyn_cast<memref::AllocOp>(op))
      if (op.getNumOperands() || !allocation.getType().getElementType().isF64())
        return false;
    if (managesBuffer(&op))
      continue;
    bool isPlain = true;
    op.walk([&](Operation *nested) {
      isPlain &= !isa<CallOpInterface, memref::DeallocOp>(nested) &&
                 llvm::all_of(nested->getOperands(), isAvailable) &&
                 llvm::none_of(nested->getResultTypes(),
                               llvm::IsaPred<BaseMemRefType>);
    });
    if (!isPlain)
      return false;
    if (op.getNumResults())
      scalars.insert(&op);
    else
      scalars.clear();
  }
  return true;
}

namespace {
struct Part {
  SmallVector<Operation *> ops;
  llvm::SetVector<Value> buffers;
  int64_t cost = 0;
  int64_t bytes = 0;

  void add(Operation &op) {
    ops.push_back(&op);
    bool isScalar = isa<affine::AffineStoreOp>(op) || op.getNumResults();
    cost += isScalar ? !op.getNumResults() : costOfLoop;
    op.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (operand.getDefiningOp<memref::AllocOp>() && buffers.insert(operand))
          bytes += getBytes(operand);
    });
  }

  /// A scalar lives only until the next store, so a cut never falls in between.
  bool isFull() const {
    return (cost >= maxPartCost || bytes >= maxPartBytes) &&
           !ops.back()->getNumResults();
  }
};

class Splitter {
public:
  explicit Splitter(func::FuncOp main)
      : main(main), symbols(main->getParentOp()), builder(main) {}

  LogicalResult run() {
    int64_t cost = 0;
    for (Operation &op : main.front().without_terminator()) {
      if (managesBuffer(&op))
        continue;
      if (parts.empty() || parts.back().isFull())
        parts.emplace_back();
      parts.back().add(op);
    }
    int64_t bytes = 0;
    for (const Part &part : parts) {
      cost += part.cost;
      bytes += part.bytes;
      for (Value buffer : part.buffers)
        lastUser[buffer] = &part;
    }
    if (cost <= maxUnsplitCost && bytes <= maxPartBytes)
      return success();

    // The parts are copies, and a new block calls them in turn.
    Block *original = &main.front();
    builder.createBlock(&main.getBody());
    for (const Part &part : parts)
      if (failed(emitPart(part)))
        return failure();
    builder.clone(original->back());
    original->erase();
    return success();
  }

private:
  Value allocate(OpBuilder &where, Value buffer) {
    return where.clone(*buffer.getDefiningOp())->getResult(0);
  }

  /// Buffers that other parts use too belong to `main`, and are passed in.
  LogicalResult emitPart(const Part &part) {
    SmallVector<Value> shared, own, arguments;
    for (Value buffer : part.buffers) {
      bool isNew = !live.contains(buffer);
      liveBytes += isNew ? getBytes(buffer) : 0;
      if (liveBytes > maxLiveGiB << 30)
        return emitError(findLine(buffer))
               << "the values in use here need more than the limit of "
               << maxLiveGiB << " GiB of memory";
      if (isNew && lastUser[buffer] == &part) {
        own.push_back(buffer);
        continue;
      }
      if (isNew)
        live[buffer] = allocate(builder, buffer);
      shared.push_back(buffer);
      arguments.push_back(live[buffer]);
    }
    // With line tables, LLVM refuses a call that has no line.
    builder.create<func::CallOp>(main.getLoc(), makeFunction(part, shared, own),
                                 arguments);
    for (Value buffer : part.buffers) {
      if (lastUser[buffer] != &part)
        continue;
      liveBytes -= getBytes(buffer);
      if (Value allocated = live.lookup(buffer))
        builder.create<memref::DeallocOp>(buffer.getLoc(), allocated);
    }
    return success();
  }

  func::FuncOp makeFunction(const Part &part, ValueRange shared,
                            ValueRange own) {
    Location location = part.ops.front()->getLoc();
    OpBuilder inside(main.getContext());
    auto function = inside.create<func::FuncOp>(
        location, "main.part" + std::to_string(&part - parts.data()),
        inside.getFunctionType(shared.getTypes(), {}));
    function.setPrivate();
    function.setAllArgAttrs(SmallVector<DictionaryAttr>(
        shared.size(), inside.getDictionaryAttr(inside.getNamedAttr(
                           noAliasAttrName, inside.getUnitAttr()))));
    symbols.insert(function);
    inside.setInsertionPointToEnd(function.addEntryBlock());

    IRMapping copies;
    copies.map(shared, function.getArguments());
    for (Value buffer : own)
      copies.map(buffer, allocate(inside, buffer));
    for (Operation *op : part.ops) {
      op->walk([&](Operation *nested) {
        for (Value operand : nested->getOperands())
          if (auto global = operand.getDefiningOp<memref::GetGlobalOp>();
              global && !copies.contains(operand))
            inside.clone(*global, copies);
      });
      inside.clone(*op, copies);
    }
    for (Value buffer : own)
      inside.create<memref::DeallocOp>(buffer.getLoc(), copies.lookup(buffer));
    inside.create<func::ReturnOp>(location);
    return function;
  }

  func::FuncOp main;
  SymbolTable symbols;
  OpBuilder builder;
  std::vector<Part> parts;
  DenseMap<Value, const Part *> lastUser;
  /// From a buffer of the original to its allocation in the new `main`.
  DenseMap<Value, Value> live;
  int64_t liveBytes = 0;
};

struct SplitMainPass : toy::impl::SplitMainPassBase<SplitMainPass> {
  void runOnOperation() override {
    auto main = getOperation().lookupSymbol<func::FuncOp>("main");
    if (main && canSplit(main) && failed(Splitter(main).run()))
      signalPassFailure();
  }
};
} // namespace
