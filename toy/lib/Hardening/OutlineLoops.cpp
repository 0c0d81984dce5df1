// Hardening: skip it on a first reading.
//
// The time of LLVM's optimizer grows as the square of a function's loops. A
// schedule of the user's gets each function whole, and may leave thousands.

#include "toy/Conversion/Functions.h"
#include "toy/Hardening/Steps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace toy {
#define GEN_PASS_DEF_OUTLINELOOPSPASS
#include "toy/Hardening/Steps.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static constexpr size_t maxNests = 64;

static bool canPass(Type type) {
  return isPlainBuffer(type) || !isa<BaseMemRefType, TensorType>(type);
}

namespace {
/// What a loop uses from outside itself.
struct Needs {
  llvm::SetVector<Value> arguments;
  /// Constants and views, which the new function makes again in this order.
  llvm::SetVector<Operation *> copied;

  /// Returns false if a function can neither be given `value`, nor make it.
  bool add(Value value) {
    Operation *op = value.getDefiningOp();
    bool isConstant = op && op->hasTrait<OpTrait::ConstantLike>();
    if (!isConstant && canPass(value.getType())) {
      arguments.insert(value);
      return true;
    }
    if (!op || op->getNumRegions() || !isPure(op) ||
        !llvm::all_of(op->getOperands(), [&](Value each) { return add(each); }))
      return false;
    copied.insert(op);
    return true;
  }
};
} // namespace

static void outline(scf::ForOp loop, StringRef name, SymbolTable &symbols) {
  llvm::SetVector<Value> used(loop->operand_begin(), loop->operand_end());
  getUsedValuesDefinedAbove(loop.getRegion(), used);
  Needs needs;
  if (!llvm::all_of(used, [&](Value value) { return needs.add(value); }) ||
      !llvm::all_of(loop.getResultTypes(), canPass))
    return;

  Location at = loop.getLoc();
  ValueRange arguments = needs.arguments.getArrayRef();
  OpBuilder builder(loop.getContext());
  auto function = builder.create<func::FuncOp>(
      at, name,
      builder.getFunctionType(arguments.getTypes(), loop.getResultTypes()));
  makeInternal(function);
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping copies;
  copies.map(arguments, function.getArguments());
  for (Operation *op : needs.copied)
    builder.clone(*op, copies);
  builder.create<func::ReturnOp>(at,
                                 builder.clone(*loop, copies)->getResults());

  builder.setInsertionPoint(loop);
  loop->replaceAllUsesWith(
      builder.create<func::CallOp>(at, function, arguments));
  loop.erase();
}

namespace {
struct OutlineLoopsPass : toy::impl::OutlineLoopsPassBase<OutlineLoopsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    unsigned count = 0;
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      SmallVector<scf::ForOp> nests;
      function.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
        nests.push_back(loop);
        return WalkResult::skip();
      });
      if (nests.size() > maxNests)
        for (scf::ForOp loop : nests)
          outline(loop, "loop." + std::to_string(count++), symbols);
    }
  }
};
} // namespace
