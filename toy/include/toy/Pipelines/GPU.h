// The pipelines that lead from linalg on buffers to kernels, and on to a GPU.

#pragma once

#include "mlir/Pass/PassManager.h"

namespace toy {

/// `toy-to-gpu`: a kernel for each operation, and host code that launches them.
void buildToGPUPipeline(mlir::OpPassManager &passes);

// These two compile the kernels, and leave the result in a `gpu.binary`.

void buildPTXPipeline(mlir::OpPassManager &passes, llvm::StringRef arch);

/// `toolkit` is a folder that has the linker as llvm/bin/ld.lld.
void buildHSACOPipeline(mlir::OpPassManager &passes, llvm::StringRef arch,
                        llvm::StringRef toolkit);

/// Turns the host's side into calls of runtime/cuda.c, with the PTX embedded.
void buildCUDAPipeline(mlir::OpPassManager &passes, llvm::StringRef arch);

void registerGPUPipelines();

} // namespace toy
