// Code for a processor that need not be this machine's, as an object file.

#pragma once

#include "toy/Target/CodegenOptions.h"

#include "llvm/Support/Error.h"

#include <string>

namespace mlir {
class Operation;
} // namespace mlir

namespace toy {

// In both functions, `cpu` is a name of LLVM's, or `native` for this machine's.
// If it is empty, any processor of this machine's kind can run the code.

struct VectorUnit {
  /// How many f64 one register holds.
  unsigned lanes;
  unsigned registers;
};

llvm::Expected<VectorUnit> getVectorUnit(llvm::StringRef cpu);

/// Compiles a module in the LLVM dialect, and returns the file's bytes.
llvm::Expected<std::string> emitObject(mlir::Operation *module,
                                       llvm::StringRef cpu,
                                       const CodegenOptions &options);

} // namespace toy
