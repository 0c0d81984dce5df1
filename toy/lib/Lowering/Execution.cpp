// Leaves MLIR: the LLVM dialect maps one to one onto LLVM IR.

#include "toy/Lowering/LLVM.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <cstdlib>

using namespace mlir;

static LogicalResult report(ModuleOp module, llvm::Error error) {
  if (!error)
    return success();
  return module.emitError() << llvm::toString(std::move(error));
}

/// Gets MLIR and LLVM ready to make code for this machine, and describes it.
static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
prepare(ModuleOp module, bool optimize) {
  registerLLVMDialectTranslation(*module.getContext());
  registerBuiltinDialectTranslation(*module.getContext());
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTarget();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  using Level = llvm::CodeGenOptLevel;
  return host->setCodeGenOptLevel(optimize ? Level::Default : Level::None)
      .createTargetMachine();
}

static llvm::Error runLLVMPasses(llvm::Module &ir, llvm::TargetMachine *machine,
                                 bool optimize) {
  if (!optimize)
    return llvm::Error::success();
  return makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                   machine)(&ir);
}

std::optional<std::string> toy::translateToLLVMIR(ModuleOp module,
                                                  bool optimize) {
  auto machine = prepare(module, optimize);
  if (failed(report(module, machine.takeError())))
    return std::nullopt;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> ir = translateModuleToLLVMIR(module, context);
  if (!ir)
    return std::nullopt;
  ExecutionEngine::setupTargetTripleAndDataLayout(ir.get(), machine->get());
  // Without a machine to tune for, the text is the same on every processor.
  if (failed(report(module, runLLVMPasses(*ir, /*machine=*/nullptr, optimize))))
    return std::nullopt;
  std::string text;
  llvm::raw_string_ostream(text) << *ir;
  return text;
}

/// The lowered code never checks an allocation, and would crash on a failed
/// one.
static void *allocateOrExit(size_t bytes) {
  if (void *memory = std::malloc(bytes))
    return memory;
  llvm::errs() << "error: the program ran out of memory\n";
  std::exit(1);
}

LogicalResult toy::runMain(ModuleOp module, bool optimize) {
  auto main = module.lookupSymbol<FunctionOpInterface>("main");
  if (!main || main.isExternal() || main.getNumArguments() ||
      main.getNumResults() != 1 || !main.getResultTypes()[0].isInteger(32))
    return module.emitError("'main' must have a body, and no parameters");

  auto machine = prepare(module, optimize);
  if (failed(report(module, machine.takeError())))
    return failure();
  auto transformer = [&, target = machine->get()](llvm::Module *ir) {
    return runLLVMPasses(*ir, target, optimize);
  };
  ExecutionEngineOptions options;
  options.transformer = transformer;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(module, options, std::move(*machine));
  if (failed(report(module, engine.takeError())))
    return failure();

  (*engine)->registerSymbols([](llvm::orc::MangleAndInterner mangle) {
    llvm::orc::SymbolMap symbols;
    symbols[mangle("malloc")] = {
        llvm::orc::ExecutorAddr::fromPtr(allocateOrExit),
        llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  auto entry = (*engine)->lookup("main");
  if (failed(report(module, entry.takeError())))
    return failure();
  return success(reinterpret_cast<int (*)()>(*entry)() == 0);
}
