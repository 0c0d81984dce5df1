// LLVM's side of the last step. Both functions take a module in the LLVM
// dialect, whose context has the translations to LLVM IR registered.

#pragma once

#include "toy/Target/CodegenOptions.h"

#include "llvm/Support/Error.h"

#include <string>

namespace mlir {
class Operation;
} // namespace mlir

namespace toy {

/// Returns LLVM IR for this machine, as text.
llvm::Expected<std::string> emitLLVMIR(mlir::Operation *module,
                                       const CodegenOptions &options);

/// Compiles the module in memory, and returns what its `main` returns.
llvm::Expected<int> compileAndCall(mlir::Operation *module,
                                   const CodegenOptions &options);

} // namespace toy
