// The kernels as files for a GPU. What fails here has reported why.

#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>

namespace toy {

bool isNVIDIAArch(llvm::StringRef arch);
bool isAMDArch(llvm::StringRef arch);

/// Returns the text that NVIDIA's driver compiles when a program starts.
std::optional<std::string> emitPTX(mlir::ModuleOp module, llvm::StringRef arch);

/// Returns the bytes of a code object for one of AMD's GPUs.
std::optional<std::string> emitHSACO(mlir::ModuleOp module,
                                     llvm::StringRef arch);

} // namespace toy
