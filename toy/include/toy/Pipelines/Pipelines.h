// A pipeline is a list of passes with a name. The compiler is made of these,
// and toy-opt has each as a flag.

#pragma once

#include "mlir/Pass/PassManager.h"
//% if affine
#include "mlir/Pass/PassOptions.h"
//% endif

namespace toy {

//% if inlining
/// `toy-inline`: leaves no call, and no private function.
void buildInlinePipeline(mlir::OpPassManager &passes);

//% endif
/// `toy-simplify`: all that is done while the program is still Toy.
void buildSimplifyPipeline(mlir::OpPassManager &passes);

//% if affine
struct ToAffineOptions : mlir::PassPipelineOptions<ToAffineOptions> {
  Option<bool> optimize{*this, "optimize", llvm::cl::desc("Fuse the loops")};
};

/// `toy-to-affine`: from simplified Toy to loops over buffers.
void buildToAffinePipeline(mlir::OpPassManager &passes,
                           const ToAffineOptions &options);

//% endif
//% if llvm
struct ToLLVMOptions : mlir::PassPipelineOptions<ToLLVMOptions> {
  Option<bool> lineTables{*this, "line-tables",
                          llvm::cl::desc("Keep the line of each instruction")};
};

/// `toy-to-llvm`: from loops over buffers to the LLVM dialect.
void buildToLLVMPipeline(mlir::OpPassManager &passes,
                         const ToLLVMOptions &options);

//% endif
} // namespace toy
