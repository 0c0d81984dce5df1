// The JIT's headers are among the slowest to parse. This file needs none of
// MLIR's core, so it is compiled while that is still being precompiled.

#include "toy/Lowering/Native.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <cstdlib>
#include <deque>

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

/// Unrolling can fold a short program down to the numbers that it prints. It
/// also makes hundreds of instructions of each loop, so longer ones go without.
static void limitUnrolling(llvm::Module &ir) {
  constexpr size_t maxUnrolledLoops = 12;
  std::deque<llvm::LoopInfo> functions;
  llvm::SmallVector<llvm::Loop *> loops;
  for (llvm::Function &function : ir)
    if (!function.isDeclaration())
      loops.append(functions.emplace_back(llvm::DominatorTree(function))
                       .getLoopsInPreorder());
  if (loops.size() > maxUnrolledLoops)
    for (llvm::Loop *loop : loops)
      loop->setLoopAlreadyUnrolled();
}

/// The `main` of a split program can hold thousands of buffers at once, and the
/// careful register allocator compares them in pairs. It cannot be switched off
/// for one function alone.
static void limitCodeGeneration(llvm::Module &ir,
                                llvm::TargetMachine &machine) {
  constexpr unsigned maxInstructions = 5000;
  for (llvm::Function &function : ir)
    if (function.getInstructionCount() > maxInstructions)
      machine.setOptLevel(llvm::CodeGenOptLevel::None);
}

static llvm::Error runLLVMPasses(llvm::Module &ir, llvm::TargetMachine *machine,
                                 bool optimize) {
  if (!optimize)
    return llvm::Error::success();
  limitUnrolling(ir);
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
    llvm::Error error = runLLVMPasses(*ir, target, optimize);
    limitCodeGeneration(*ir, *target);
    return error;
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
