// From MLIR's LLVM dialect to LLVM IR, and on to running code.

#pragma once

#include "toy/Target/CodegenOptions.h"

#include "mlir/IR/BuiltinOps.h"

namespace toy {

/// Returns LLVM IR for this machine as text, or nothing after an error.
std::optional<std::string> translateToLLVMIR(mlir::ModuleOp module,
                                             const CodegenOptions &options);

/// Compiles the module in memory, and calls its `main`.
mlir::LogicalResult runJit(mlir::ModuleOp module,
                           const CodegenOptions &options);

} // namespace toy
