#include "toy/Target/Object.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

/// Only a family that also has 32-bit processors has this feature.
static bool claims64Bits(const TargetMachine &machine) {
  return any_of(
      machine.getMCSubtargetInfo()->getEnabledProcessorFeatures(),
      [](auto &feature) { return StringRef(feature.Key) == "64bit"; });
}

static Expected<std::unique_ptr<TargetMachine>> createMachine(StringRef cpu) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto builder = orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  builder->setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  auto host = builder->createTargetMachine();
  if (!host || cpu == "native")
    return host;
  // LLVM would only warn of a wrong name, and then abort.
  if (!cpu.empty() && !(*host)->getMCSubtargetInfo()->isCPUStringValid(cpu))
    return createStringError("LLVM knows no processor '" + cpu +
                             "' of this machine's kind");
  auto machine = builder->setCPU(cpu.empty() ? "generic" : cpu.str())
                     .setFeatures("")
                     .createTargetMachine();
  if (machine && !cpu.empty() && claims64Bits(**host) &&
      !claims64Bits(**machine))
    return createStringError("'" + cpu + "' is no 64-bit processor");
  return machine;
}

Expected<toy::VectorUnit> toy::getVectorUnit(StringRef cpu) {
  auto machine = createMachine(cpu);
  if (!machine)
    return machine.takeError();
  // LLVM answers such questions for a function.
  LLVMContext context;
  Module module("", context);
  FunctionCallee any =
      module.getOrInsertFunction("any", Type::getVoidTy(context));
  TargetTransformInfo target =
      (*machine)->getTargetTransformInfo(*cast<Function>(any.getCallee()));
  unsigned bits =
      target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  return VectorUnit{std::max(bits / 64, 1u),
                    target.getNumberOfRegisters(
                        target.getRegisterClassForType(/*Vector=*/true))};
}

Expected<std::string> toy::emitObject(mlir::Operation *module, StringRef cpu,
                                      const CodegenOptions &options) {
  auto machine = createMachine(cpu);
  if (!machine)
    return machine.takeError();
  LLVMContext context;
  std::unique_ptr<Module> ir = mlir::translateModuleToLLVMIR(module, context);
  if (!ir)
    return createStringError("could not convert to LLVM IR");
  ir->setDataLayout((*machine)->createDataLayout());
  for (const auto &prepare : options.preparations)
    prepare(*ir);
  if (options.optimize) {
    if (Error error = mlir::makeOptimizingTransformer(
            /*optLevel=*/3, /*sizeLevel=*/0, machine->get())(ir.get()))
      return error;
  }
  if (!options.optimize || !options.isWorthCare(*ir))
    (*machine)->setOptLevel(CodeGenOptLevel::None);

  SmallString<0> bytes;
  raw_svector_ostream os(bytes);
  legacy::PassManager passes;
  if ((*machine)->addPassesToEmitFile(passes, os, nullptr,
                                      CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot write object files for this machine");
  passes.run(*ir);
  return std::string(bytes);
}
