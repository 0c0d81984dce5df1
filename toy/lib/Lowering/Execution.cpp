// Leaves MLIR: the LLVM dialect maps one to one onto LLVM IR.

#include "toy/Lowering/LLVM.h"
#include "toy/Lowering/Native.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

/// Each dialect that is left says how its operations become LLVM IR.
static void registerTranslations(MLIRContext &context) {
  registerLLVMDialectTranslation(context);
  registerBuiltinDialectTranslation(context);
}

static LogicalResult report(ModuleOp module, llvm::Error error) {
  return module.emitError() << llvm::toString(std::move(error));
}

std::optional<std::string> toy::translateToLLVMIR(ModuleOp module,
                                                  bool optimize) {
  registerTranslations(*module.getContext());
  llvm::Expected<std::string> text = emitLLVMIR(module, optimize);
  if (text)
    return std::move(*text);
  (void)report(module, text.takeError());
  return std::nullopt;
}

LogicalResult toy::runMain(ModuleOp module, bool optimize) {
  auto main = module.lookupSymbol<FunctionOpInterface>("main");
  if (!main || main.isExternal() || main.getNumArguments() ||
      main.getNumResults() != 1 || !main.getResultTypes()[0].isInteger(32))
    return module.emitError("'main' must have a body, and no parameters");

  registerTranslations(*module.getContext());
  llvm::Expected<int> status = compileAndCall(module, optimize);
  return status ? success(*status == 0) : report(module, status.takeError());
}
