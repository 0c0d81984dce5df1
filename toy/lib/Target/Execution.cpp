// Leaves MLIR: the LLVM dialect maps one to one onto LLVM IR.

#include "toy/Target/Execution.h"
#include "toy/Target/Native.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;

/// Each dialect that is left says how its operations become LLVM IR.
static void registerTranslations(MLIRContext &context) {
  registerLLVMDialectTranslation(context);
  registerBuiltinDialectTranslation(context);
}

static LogicalResult report(ModuleOp module, llvm::Error error) {
  return module.emitError() << llvm::toString(std::move(error));
}

std::optional<std::string>
toy::translateToLLVMIR(ModuleOp module, const CodegenOptions &options) {
  registerTranslations(*module.getContext());
  llvm::Expected<std::string> text = emitLLVMIR(module, options);
  if (text)
    return std::move(*text);
  (void)report(module, text.takeError());
  return std::nullopt;
}

static LogicalResult checkMain(FunctionOpInterface main) {
  if (main.isExternal())
    return main.emitError("'main' must have a body");
  if (main.getNumArguments())
    return main.emitError("'main' cannot have parameters");
  if (main.getNumResults() != 1 || !main.getResultTypes()[0].isInteger(32))
    return main.emitError(
        "'main' must return nothing, or a status of type i32");
  return success();
}

/// The JIT would notice a missing function too, but cannot say where.
static LogicalResult checkDeclarations(ModuleOp module) {
  auto process = llvm::sys::DynamicLibrary::getPermanentLibrary(nullptr);
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  for (auto function : module.getOps<FunctionOpInterface>()) {
    StringRef name = function.getName();
    if (function.isExternal() && !users.useEmpty(function) &&
        !name.starts_with("llvm.") &&
        !process.getAddressOfSymbol(name.str().c_str()))
      return function.emitError("'")
             << name << "' has no body, and is not in the C library";
  }
  return success();
}

LogicalResult toy::runJit(ModuleOp module, const CodegenOptions &options) {
  auto main = module.lookupSymbol<FunctionOpInterface>("main");
  if (!main)
    return module.emitError("the program has no 'main' function to start from");
  if (failed(checkMain(main)) || failed(checkDeclarations(module)))
    return failure();

  registerTranslations(*module.getContext());
  llvm::Expected<int> status = compileAndCall(module, options);
  if (!status)
    return report(module, status.takeError());
  if (*status != 0)
    return main.emitError("'main' returned the status ") << *status;
  return success();
}
