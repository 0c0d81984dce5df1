// Hardening: skip it on a first reading.
//
// Decides whether MLIR's loop fusion may have a function. Fusion copies a slice
// of the nest that writes a buffer into the nest that reads it. It may keep the
// original too, and then a sum runs twice. It may also drop the original though
// the slice was only a part. So it gets only code that is like Toy's own, where
// each element is written once, and a nest reads all of a buffer.

#include "toy/Hardening/Loops.h"
#include "toy/Transforms/OptimizeLoops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace toy {
#define GEN_PASS_DEF_OPTIMIZELOOPSPASS
#include "toy/Hardening/Loops.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;
using affine::AffineForOp;
using affine::AffineLoadOp;
using affine::AffineStoreOp;

/// Returns `outer` and the loops that are each the whole body of the last.
static SmallVector<AffineForOp> getPerfectNest(AffineForOp outer) {
  SmallVector<AffineForOp> loops;
  for (AffineForOp loop = outer; loop;) {
    loops.push_back(loop);
    auto body = loop.getBody()->without_terminator();
    loop = llvm::hasSingleElement(body) ? dyn_cast<AffineForOp>(*body.begin())
                                        : nullptr;
  }
  return loops;
}

/// Whether each turn of `loops` stores its own element, and none is left out.
static bool fillsBuffer(AffineStoreOp store, ArrayRef<AffineForOp> loops) {
  ArrayRef<int64_t> shape = store.getMemRefType().getShape();
  if (shape.size() != loops.size() || !store.getAffineMap().isIdentity())
    return false;
  for (size_t axis = 0; axis < loops.size(); ++axis) {
    AffineForOp loop = loops[axis];
    if (store.getIndices()[axis] != loop.getInductionVar() ||
        loop.getNumResults() || !loop.hasConstantBounds() ||
        loop.getConstantLowerBound() != 0 || loop.getStepAsInt() != 1 ||
        loop.getConstantUpperBound() != shape[axis])
      return false;
  }
  return true;
}

/// Returns the place of an element in row-major order.
static AffineExpr linearPosition(ArrayRef<AffineExpr> indices,
                                 ArrayRef<int64_t> shape) {
  AffineExpr position = indices.front();
  for (size_t axis = 1; axis < shape.size(); ++axis)
    position = position * shape[axis] + indices[axis];
  return position;
}

/// Whether `load` reads its whole buffer, in order or transposed, while `store`
/// fills another. A reshape reads in order too.
static bool readsBuffer(AffineLoadOp load, AffineStoreOp store) {
  MemRefType source = load.getMemRefType(), target = store.getMemRefType();
  if (!source.hasStaticShape() || load.getAffineMap().getNumSymbols())
    return false;
  if (source.getNumElements() == 1)
    return true;
  if (source.getNumElements() != target.getNumElements())
    return false;

  // Say both accesses in terms of the loops. One of a single turn stays at 0.
  SmallVector<AffineExpr> turns, operands;
  SmallVector<int64_t> shape(target.getShape());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    turns.push_back(getAffineDimExpr(axis, load.getContext()) *
                    (shape[axis] > 1 ? 1 : 0));
  OperandRange loops = store.getIndices();
  for (Value index : load.getIndices()) {
    auto loop = llvm::find(loops, index);
    if (loop == loops.end())
      return false;
    operands.push_back(turns[loop - loops.begin()]);
  }
  AffineExpr read =
      linearPosition(load.getAffineMap().getResults(), source.getShape())
          .replaceDims(operands);
  auto matches = [&](AffineExpr position) {
    return simplifyAffineExpr(read - position, shape.size(), 0) == 0;
  };
  return matches(linearPosition(turns, shape)) ||
         matches(linearPosition(llvm::to_vector(llvm::reverse(turns)),
                                llvm::to_vector(llvm::reverse(shape))));
}

/// Whether `op` only computes scalars from scalars.
static bool isArithmetic(Operation &op) {
  return !op.getNumRegions() && isMemoryEffectFree(&op) &&
         llvm::none_of(op.getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

namespace {
/// Follows a function in order, to check that its buffers behave as Toy's
/// tensors do: filled once, and from then on only read.
class WriteOnceCheck {
public:
  explicit WriteOnceCheck(func::FuncOp function) {
    for (BlockArgument argument : function.getArguments())
      if (function.getArgAttr(argument.getArgNumber(), noAliasAttrName))
        writable.insert(argument);
  }

  bool accepts(Operation &op) {
    if (auto loop = dyn_cast<AffineForOp>(op))
      return acceptsNest(getPerfectNest(loop));
    if (auto store = dyn_cast<AffineStoreOp>(op)) {
      storedSingly.insert(store.getMemRef());
      return writable.contains(store.getMemRef());
    }
    if (auto allocation = dyn_cast<memref::AllocOp>(op)) {
      writable.insert(allocation);
      return true;
    }
    if (isa<AffineLoadOp, memref::DeallocOp>(op) ||
        op.getName().getStringRef() == "toy.print") {
      writable.erase(op.getOperand(0));
      return true;
    }
    return isa<memref::GetGlobalOp>(op) || isArithmetic(op);
  }

private:
  bool acceptsNest(ArrayRef<AffineForOp> loops) {
    AffineForOp innermost = loops.back();
    auto stores = innermost.getOps<AffineStoreOp>();
    if (!llvm::hasSingleElement(stores))
      return false;
    AffineStoreOp store = *stores.begin();
    if (!fillsBuffer(store, loops))
      return false;
    for (Operation &op : *innermost.getBody()) {
      if (auto load = dyn_cast<AffineLoadOp>(op)) {
        if (!readsBuffer(load, store))
          return false;
        writable.erase(load.getMemRef());
      } else if (&op != store && !isArithmetic(op)) {
        return false;
      }
    }
    Value buffer = store.getMemRef();
    return !storedSingly.contains(buffer) && writable.erase(buffer);
  }

  /// Buffers with no other name, which nothing has read and no nest has filled.
  DenseSet<Value> writable;
  DenseSet<Value> storedSingly;
};
} // namespace

/// Whether a function fills each buffer once, and only reads it after that.
static bool isSafeToFuse(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return false;
  WriteOnceCheck check(function);
  return llvm::all_of(function.front(),
                      [&](Operation &op) { return check.accepts(op); });
}

// Fusing a nest takes time as the cube of its depth, and up to depth 3 that is
// about what the rest of the compiler spends on it. A whole program may add the
// time of the compiler's start; each of the many parts of a long one may not.
static constexpr int64_t workPerNest = 3 * 3 * 3;
static constexpr int64_t workPerProgram = 512;
static constexpr int64_t maxDepth = 8;
// Nests and accesses are compared in pairs. toy-split-main stays within these.
static constexpr int64_t maxNests = 64;
static constexpr int64_t maxAccesses = 4096;

/// Whether fusing a function takes no more than a few times as long as
/// compiling it does.
static bool isQuickToFuse(func::FuncOp function) {
  int64_t nests = 0, work = 0, accesses = 0;
  for (AffineForOp outer : function.getOps<AffineForOp>()) {
    int64_t depth = getPerfectNest(outer).size();
    if (depth > maxDepth)
      return false;
    ++nests;
    work += depth * depth * depth;
  }
  function.walk([&](Operation *nested) {
    accesses += isa<AffineLoadOp, AffineStoreOp>(nested);
  });
  int64_t allowed = nests * workPerNest;
  if (function.isPublic())
    allowed += workPerProgram;
  return work <= allowed && nests <= maxNests && accesses <= maxAccesses;
}

namespace {
/// A pass can run a pipeline of its own, on the operations that it chooses.
struct OptimizeLoopsPass : toy::impl::OptimizeLoopsPassBase<OptimizeLoopsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    makePipeline().getDependentDialects(registry);
  }

  static OpPassManager makePipeline() {
    OpPassManager pipeline(func::FuncOp::getOperationName());
    buildOptimizeLoopsPipeline(pipeline);
    return pipeline;
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isSafeToFuse(function) || !isQuickToFuse(function))
      return markAllAnalysesPreserved();
    OpPassManager pipeline = makePipeline();
    if (failed(runPipeline(pipeline, function)))
      signalPassFailure();
  }
};
} // namespace
