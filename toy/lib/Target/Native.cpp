// LLVM's side of the last step: its optimizer, and the JIT. LLVM's C API would
// compile sooner, but `ExecutionEngine` is what MLIR projects use.

#include "toy/Target/Native.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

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
                                 const toy::CodegenOptions &options) {
  for (const auto &prepare : options.preparations)
    prepare(ir);
  if (!options.optimize)
    return llvm::Error::success();
  return mlir::makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                         machine)(&ir);
}

Expected<std::string> toy::emitLLVMIR(mlir::Operation *module,
                                      const CodegenOptions &options) {
  auto machine = createHostMachine(options.optimize);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  auto ir = mlir::translateModuleToLLVMIR(module, context);
  if (!ir)
    return llvm::createStringError("could not convert to LLVM IR");
  mlir::ExecutionEngine::setupTargetTripleAndDataLayout(ir.get(),
                                                        machine->get());
  // Without a machine to tune for, the text is the same on every processor.
  if (llvm::Error error = runLLVMPasses(*ir, /*machine=*/nullptr, options))
    return error;
  std::string text;
  llvm::raw_string_ostream(text) << *ir;
  return text;
}

Expected<int> toy::compileAndCall(mlir::Operation *module,
                                  const CodegenOptions &options) {
  auto machine = createHostMachine(options.optimize);
  if (!machine)
    return machine.takeError();
  auto transformer = [&, target = machine->get()](llvm::Module *ir) {
    llvm::Error error = runLLVMPasses(*ir, target, options);
    if (!options.isWorthCare(*ir))
      target->setOptLevel(llvm::CodeGenOptLevel::None);
    return error;
  };
  mlir::ExecutionEngineOptions jitOptions;
  jitOptions.transformer = transformer;
  jitOptions.enableGDBNotificationListener = false;
  jitOptions.enablePerfNotificationListener = false;
  auto engine =
      mlir::ExecutionEngine::create(module, jitOptions, std::move(*machine));
  if (!engine)
    return engine.takeError();

  (*engine)->registerSymbols([&](llvm::orc::MangleAndInterner mangle) {
    llvm::orc::SymbolMap symbols;
    symbols[mangle("malloc")] = {
        llvm::orc::ExecutorAddr::fromPtr(options.allocate),
        llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  auto entry = (*engine)->lookup("main");
  if (!entry)
    return entry.takeError();
  return reinterpret_cast<int (*)()>(*entry)();
}
