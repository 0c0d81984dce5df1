// Hardening: skip it on a first reading.
//
// The schedule makes hundreds of operations of each step, and the time of
// bufferization and of LLVM grows much faster than a function's length. So a
// long function becomes calls, of functions that have one step each.

#include "toy/Compat/Bufferization.h"
#include "toy/Conversion/Functions.h"
#include "toy/Hardening/Steps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace toy {
#define GEN_PASS_DEF_HOISTSCRATCHPASS
#define GEN_PASS_DEF_OUTLINESTEPSPASS
#include "toy/Hardening/Steps.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;
using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;
using linalg::LinalgOp;

static constexpr int64_t maxLinalgOps = 6;

static MemRefType getBufferType(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return MemRefType::get(type.getShape(), type.getElementType());
}

namespace {
struct Step {
  /// In order. Each writes into what the one before has made.
  SmallVector<LinalgOp> ops;
  llvm::SetVector<Value> inputs;
  llvm::SetVector<Operation *> constants;

  Value getResult() const { return ops.back()->getResult(0); }
};
} // namespace

/// Returns the step that ends in `last`, if it is like those that Toy makes.
static std::optional<Step> findStep(LinalgOp last) {
  if (last->getNumResults() != 1 || !last.hasPureTensorSemantics() ||
      last.hasDynamicShape())
    return std::nullopt;
  Step step;
  OpOperand *start = last.getDpsInitOperand(0);
  if (auto fill = start->get().getDefiningOp<linalg::FillOp>())
    step.ops.push_back(fill);
  else if (last.payloadUsesValueFromOperand(start) ||
           !last.getMatchingIndexingMap(start).isPermutation())
    return std::nullopt;
  step.ops.push_back(last);

  bool isPlain = true;
  for (LinalgOp op : step.ops)
    op->walk([&](Operation *nested) {
      for (OpOperand &use : nested->getOpOperands()) {
        Value value = use.get();
        if (nested == op
                ? op.isDpsInit(&use)
                : op->isAncestor(value.getParentRegion()->getParentOp()))
          continue;
        if (nested == op && isa<RankedTensorType>(value.getType()))
          step.inputs.insert(value);
        else if (auto constant = value.getDefiningOp<arith::ConstantOp>())
          step.constants.insert(constant);
        else
          isPlain = false;
      }
    });
  return isPlain ? std::optional(step) : std::nullopt;
}

/// Like an exported function, it takes a buffer for each input and the result.
static func::FuncOp makeFunction(const Step &step, TypeRange buffers) {
  Location at = step.getResult().getLoc();
  OpBuilder builder(at.getContext());
  auto function = builder.create<func::FuncOp>(
      at, "step.", builder.getFunctionType(buffers, {}));
  makeInternal(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());

  IRMapping copies;
  for (Operation *constant : step.constants)
    builder.clone(*constant, copies);
  for (auto [input, buffer] : llvm::zip(step.inputs, function.getArguments()))
    copies.map(input, builder.create<ToTensorOp>(at, input.getType(), buffer,
                                                 /*restrict=*/true,
                                                 /*writable=*/false));
  Value destination = function.getArguments().back();
  Value result =
      builder.create<ToTensorOp>(at, step.getResult().getType(), destination,
                                 /*restrict=*/true, /*writable=*/true);
  for (LinalgOp op : step.ops) {
    // The last operation may read the fill as an input too.
    IRMapping operands = copies;
    auto copy = cast<LinalgOp>(builder.clone(*op, operands));
    copy.getDpsInitOperand(0)->set(result);
    result = copy->getResult(0);
  }
  builder.create<MaterializeInDestinationOp>(
      at, Type(), result, destination, /*restrict=*/false, /*writable=*/true);
  builder.create<func::ReturnOp>(at);
  return function;
}

/// Returns the operation that hands `tensor` to the caller, if it has no other.
static MaterializeInDestinationOp findReturn(Value tensor) {
  auto op = tensor.hasOneUse()
                ? dyn_cast<MaterializeInDestinationOp>(*tensor.user_begin())
                : nullptr;
  bool isReturn = op && isa<BlockArgument>(op.getDest()) &&
                  op.getDest().getType() == getBufferType(tensor);
  return isReturn && op.getRestrict() ? op : nullptr;
}

namespace {
class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  void outline(const Step &step) {
    Value result = step.getResult();
    Location at = result.getLoc();
    OpBuilder builder(step.ops.back());
    SmallVector<Value> buffers;
    for (Value input : step.inputs)
      buffers.push_back(builder.create<ToBufferOp>(at, getBufferType(input),
                                                   input, /*read_only=*/true));
    if (MaterializeInDestinationOp end = findReturn(result)) {
      buffers.push_back(end.getDest());
      end.erase();
    } else {
      // This is how bufferization aligns its own.
      buffers.push_back(builder.create<memref::AllocOp>(
          at, getBufferType(result), builder.getI64IntegerAttr(64)));
    }
    builder.create<func::CallOp>(
        at, share(makeFunction(step, ValueRange(buffers))), buffers);
    if (!result.use_empty())
      result.replaceAllUsesWith(
          builder.create<ToTensorOp>(at, result.getType(), buffers.back(),
                                     /*restrict=*/true, /*writable=*/false));
    step.ops.back()->erase();
  }

private:
  /// Returns an earlier function that equals `function`, or else adds it.
  func::FuncOp share(func::FuncOp function) {
    SmallVector<func::FuncOp> &similar = functions[function.getFunctionType()];
    for (func::FuncOp earlier : similar)
      if (OperationEquivalence::isRegionEquivalentTo(
              &earlier.getBody(), &function.getBody(),
              OperationEquivalence::IgnoreLocations)) {
        function.erase();
        return earlier;
      }
    function.setName("step." + std::to_string(count++));
    symbols.insert(function);
    return similar.emplace_back(function);
  }

  SymbolTable symbols;
  DenseMap<Type, SmallVector<func::FuncOp>> functions;
  unsigned count = 0;
};

struct OutlineStepsPass : toy::impl::OutlineStepsPassBase<OutlineStepsPass> {
  void runOnOperation() override {
    Outliner outliner(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function.getBody().hasOneBlock() ||
          llvm::range_size(function.getOps<LinalgOp>()) <= maxLinalgOps)
        continue;
      // From the end, so that a fill is unused by now if steps took it along.
      auto ops = llvm::to_vector(llvm::make_pointer_range(function.front()));
      for (Operation *op : llvm::reverse(ops))
        if (isOpTriviallyDead(op))
          op->erase();
        else if (auto last = dyn_cast<LinalgOp>(op))
          if (std::optional<Step> step = findStep(last))
            outliner.outline(*step);
    }
  }
};

struct HoistScratchPass : toy::impl::HoistScratchPassBase<HoistScratchPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    SymbolUserMap calls(symbols, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function.isPublic() || function.isExternal())
        continue;
      Block &body = function.front();
      for (auto allocation : llvm::to_vector(body.getOps<memref::AllocOp>()))
        if (!allocation->getNumOperands())
          hoist(allocation, calls.getUsers(function));
      function.setType(FunctionType::get(&getContext(), body.getArgumentTypes(),
                                         function.getResultTypes()));
    }
  }

  /// The calls in one block run one after another, so they share the buffer.
  static void hoist(memref::AllocOp allocation, ArrayRef<Operation *> calls) {
    DenseMap<Block *, Value> buffers;
    for (Operation *call : calls) {
      Value &buffer = buffers[call->getBlock()];
      if (!buffer) {
        auto builder = OpBuilder::atBlockBegin(call->getBlock());
        buffer = builder.clone(*allocation)->getResult(0);
        builder.setInsertionPoint(call->getBlock()->getTerminator());
        builder.create<memref::DeallocOp>(buffer.getLoc(), buffer);
      }
      call->insertOperands(call->getNumOperands(), buffer);
    }
    for (Operation *user : llvm::make_early_inc_range(allocation->getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
    allocation.replaceAllUsesWith(allocation->getBlock()->addArgument(
        allocation.getType(), allocation.getLoc()));
    allocation.erase();
  }
};
} // namespace
