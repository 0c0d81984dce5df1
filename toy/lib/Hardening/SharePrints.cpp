// Hardening: skip it on a first reading.
//
// Each print becomes a nest of loops, and in a program with many, those are
// most of what LLVM is given. There the prints of one shape share a function.

#include "toy/Conversion/Functions.h"
#include "toy/Dialect/Ops.h"
#include "toy/Hardening/LLVM.h"

namespace toy {
#define GEN_PASS_DEF_SHAREPRINTSPASS
#include "toy/Hardening/LLVM.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

static constexpr size_t maxUnsharedPrints = 16;

static func::FuncOp makePrinter(PrintOp print, size_t number) {
  OpBuilder builder(print.getContext());
  auto function = builder.create<func::FuncOp>(
      print.getLoc(), "print." + std::to_string(number),
      builder.getFunctionType(print.getInput().getType(), {}));
  makeInternal(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  builder.clone(*print)->setOperand(0, function.getArgument(0));
  builder.create<func::ReturnOp>(print.getLoc());
  return function;
}

namespace {
struct SharePrintsPass : toy::impl::SharePrintsPassBase<SharePrintsPass> {
  void runOnOperation() override {
    SmallVector<PrintOp> prints;
    for (auto function : getOperation().getOps<func::FuncOp>())
      function.walk([&](PrintOp print) {
        if (isPlainBuffer(print.getInput().getType()))
          prints.push_back(print);
      });
    if (prints.size() <= maxUnsharedPrints)
      return markAllAnalysesPreserved();

    SymbolTable symbols(getOperation());
    DenseMap<std::pair<Type, Attribute>, func::FuncOp> printers;
    for (PrintOp print : prints) {
      func::FuncOp &printer =
          printers[{print.getInput().getType(), print->getAttrDictionary()}];
      if (!printer)
        symbols.insert(printer = makePrinter(print, printers.size() - 1));
      OpBuilder(print).create<func::CallOp>(print.getLoc(), printer,
                                            print.getInput());
      print.erase();
    }
  }
};
} // namespace
