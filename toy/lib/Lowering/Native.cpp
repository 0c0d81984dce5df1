// The JIT's headers are among the slowest to parse. This file needs none of
// MLIR's core, so it is compiled while that is still being precompiled.

#include "toy/Lowering/Native.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <cstdlib>

using llvm::Expected;

/// Gets LLVM ready to make code for this machine, and describes it.
static Expected<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(bool optimize) {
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
  return mlir::makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                         machine)(&ir);
}

Expected<std::string> toy::emitLLVMIR(mlir::Operation *module, bool optimize) {
  auto machine = createHostMachine(optimize);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  auto ir = mlir::translateModuleToLLVMIR(module, context);
  if (!ir)
    return llvm::createStringError("could not convert to LLVM IR");
  mlir::ExecutionEngine::setupTargetTripleAndDataLayout(ir.get(),
                                                        machine->get());
  // Without a machine to tune for, the text is the same on every processor.
  if (llvm::Error error = runLLVMPasses(*ir, /*machine=*/nullptr, optimize))
    return error;
  std::string text;
  llvm::raw_string_ostream(text) << *ir;
  return text;
}

/// The lowered code never checks an allocation, and would crash on failure.
static void *allocateOrExit(size_t bytes) {
  if (void *memory = std::malloc(bytes))
    return memory;
  llvm::errs() << "error: the program ran out of memory\n";
  std::exit(1);
}

Expected<int> toy::compileAndCall(mlir::Operation *module, bool optimize) {
  auto machine = createHostMachine(optimize);
  if (!machine)
    return machine.takeError();
  auto transformer = [&, target = machine->get()](llvm::Module *ir) {
    return runLLVMPasses(*ir, target, optimize);
  };
  mlir::ExecutionEngineOptions options;
  options.transformer = transformer;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine =
      mlir::ExecutionEngine::create(module, options, std::move(*machine));
  if (!engine)
    return engine.takeError();

  (*engine)->registerSymbols([](llvm::orc::MangleAndInterner mangle) {
    llvm::orc::SymbolMap symbols;
    symbols[mangle("malloc")] = {
        llvm::orc::ExecutorAddr::fromPtr(allocateOrExit),
        llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  auto entry = (*engine)->lookup("main");
  if (!entry)
    return entry.takeError();
  return reinterpret_cast<int (*)()>(*entry)();
}
