#include "toy/Pipelines/GPU.h"
#include "toy/Conversion/Passes.h"
#include "toy/GPU/Passes.h"
#include "toy/Pipelines/Linalg.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void toy::buildToGPUPipeline(OpPassManager &passes) {
  addPassesByName(
      passes,
      "func.func(convert-linalg-to-parallel-loops, toy-flatten-loops,"
      // The outer loop counts the blocks, and the inner one a block's threads.
      "  scf-parallel-loop-tiling{parallel-loop-tile-sizes=256 "
      "no-min-max-bounds},"
      "  gpu-map-parallel-loops, convert-parallel-loops-to-gpu,"
      "  lower-affine, canonicalize, toy-move-to-device),"
      // Each launch's body becomes a function, with what it uses as parameters.
      "gpu-launch-sink-index-computations, gpu-kernel-outlining,"
      "toy-gather-kernels, canonicalize, cse");
}

void toy::buildPTXPipeline(OpPassManager &passes, StringRef arch) {
  addPassesByName(passes,
                  "nvvm-attach-target{chip=" + arch +
                      " features=+ptx78 O=3},"
                      "gpu.module(convert-scf-to-cf, "
                      "convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv},"
                      "  reconcile-unrealized-casts),"
                      "gpu-module-to-binary{format=isa}");
}

void toy::buildHSACOPipeline(OpPassManager &passes, StringRef arch,
                             StringRef toolkit) {
  addPassesByName(
      passes,
      "rocdl-attach-target{chip=" + arch +
          " O=3},"
          "gpu.module(convert-scf-to-cf, convert-gpu-to-rocdl{chipset=" +
          arch +
          " use-bare-ptr-memref-call-conv},"
          "  reconcile-unrealized-casts),"
          "gpu-module-to-binary{format=bin toolkit=\"" +
          toolkit + "\"}");
}

void toy::buildCUDAPipeline(OpPassManager &passes, StringRef arch) {
  buildPTXPipeline(passes, arch);
  // MLIR lowers only operations that say which stream they are in.
  addPassesByName(passes,
                  "func.func(gpu-async-region), expand-strided-metadata");
  passes.addPass(createConvertToyToLLVMPass());
  addPassesByName(
      passes,
      "gpu-to-llvm{use-bare-pointers-for-kernels}, reconcile-unrealized-casts");
}

void toy::registerGPUPipelines() {
  registerToyGPUPasses();
  PassPipelineRegistration<>("toy-to-gpu", "Lower linalg on buffers to kernels",
                             buildToGPUPipeline);
}
