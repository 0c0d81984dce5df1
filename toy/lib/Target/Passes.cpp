// Two small passes that make IR in the LLVM dialect ready to leave MLIR.

#include "toy/Target/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace toy {
#define GEN_PASS_DEF_ENTRYPOINTPASS
#define GEN_PASS_DEF_FLATTENLOCATIONSPASS
#include "toy/Target/Passes.h.inc"
} // namespace toy

using namespace mlir;

namespace {
struct EntryPointPass : toy::impl::EntryPointPassBase<EntryPointPass> {
  void runOnOperation() override {
    auto main = getOperation().lookupSymbol<LLVM::LLVMFuncOp>("main");
    if (!main || main.isExternal())
      return;
    main.setLinkage(LLVM::Linkage::External);
    if (main.getNumArguments() || main.getNumResults())
      return;
    if (!SymbolTable::symbolKnownUseEmpty(main, getOperation())) {
      main.emitError("'main' starts the program, and cannot be called");
      return signalPassFailure();
    }

    OpBuilder builder(main);
    Type status = builder.getI32Type();
    main.setFunctionType(LLVM::LLVMFunctionType::get(status, {}));
    main.walk([&](LLVM::ReturnOp op) {
      builder.setInsertionPoint(op);
      Value zero = builder.create<LLVM::ConstantOp>(op.getLoc(), status, 0);
      op.getArgMutable().assign(zero);
    });
  }
};

struct FlattenLocationsPass
    : toy::impl::FlattenLocationsPassBase<FlattenLocationsPass> {
  void runOnOperation() override {
    FileLineColLoc last;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto line = op->getLoc()->findInstanceOf<FileLineColLoc>())
        op->setLoc(last = line);
      // Merged literals have no line, and LLVM refuses a call without one.
      else if (last && isa<LLVM::CallOp>(op))
        op->setLoc(last);
    });
  }
};
} // namespace
