#include "toy/Target/Kernels.h"
#include "toy/Pipelines/GPU.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

/// These are all that the version of PTX in buildPTXPipeline has.
bool toy::isNVIDIAArch(StringRef arch) {
  return llvm::is_contained<StringRef>(
      {"sm_50", "sm_52", "sm_53", "sm_60", "sm_61", "sm_62", "sm_70", "sm_72",
       "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90"},
      arch);
}

bool toy::isAMDArch(StringRef arch) {
  return arch.starts_with("gfx") && !arch.contains('-') &&
         llvm::AMDGPU::parseArchAMDGCN(arch) != llvm::AMDGPU::GK_NONE;
}

static std::optional<std::string> compileKernels(ModuleOp module,
                                                 PassManager &passes) {
  if (failed(applyPassManagerCLOptions(passes)) || failed(passes.run(module)))
    return std::nullopt;
  auto binaries = module.getOps<gpu::BinaryOp>();
  if (!llvm::hasSingleElement(binaries)) {
    module.emitError(
        "the program must have one gpu.module, as -emit=mlir-gpu gives it");
    return std::nullopt;
  }
  return cast<gpu::ObjectAttr>((*binaries.begin()).getObjects()[0])
      .getObject()
      .str();
}

std::optional<std::string> toy::emitPTX(ModuleOp module, StringRef arch) {
  PassManager passes(module->getName());
  buildPTXPipeline(passes, arch);
  std::optional<std::string> text = compileKernels(module, passes);
  return text ? std::optional(StringRef(*text).rtrim('\0').str()) : text;
}

std::optional<std::string> toy::emitHSACO(ModuleOp module, StringRef arch) {
  // MLIR looks for the linker in an install of ROCm. Any lld will do.
  llvm::ErrorOr<std::string> linker = llvm::sys::findProgramByName("ld.lld");
  if (!linker) {
    module.emitError(
        "a code object needs ld.lld on PATH, as `toyforge run` has it");
    return std::nullopt;
  }
  SmallString<128> toolkit;
  std::error_code error;
  if ((error = fs::createUniqueDirectory("toy-rocm", toolkit)) ||
      (error = fs::create_directories(toolkit + "/llvm/bin")) ||
      (error = fs::create_link(*linker, toolkit + "/llvm/bin/ld.lld"))) {
    module.emitError("cannot make a temporary folder: ") << error.message();
    return std::nullopt;
  }
  PassManager passes(module->getName());
  buildHSACOPipeline(passes, arch, toolkit);
  std::optional<std::string> bytes = compileKernels(module, passes);
  for (const char *made : {"/llvm/bin/ld.lld", "/llvm/bin", "/llvm", ""})
    (void)fs::remove(toolkit + made);
  return bytes;
}
