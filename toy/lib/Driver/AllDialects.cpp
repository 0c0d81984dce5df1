#include "toy/Driver/AllDialects.h"
#include "toy/Compat/InitAll.h"
#include "toy/Pipelines/Linalg.h"
//% if gpu
#include "toy/Pipelines/GPU.h"
//% endif

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
//% if gpu
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
//% endif
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
//% if gpu
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
//% endif

using namespace mlir;

void toy::registerAllDialectsAndPasses(DialectRegistry &registry) {
  registerAllOfMLIR(registry);
  registerLinalgPipelines();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  //% if gpu
  registerGPUPipelines();
  registerGPUDialectTranslation(registry);
  gpu::registerOffloadingLLVMTranslationInterfaceExternalModels(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  //% endif
}
