// This folder holds all that differs between the supported versions of MLIR.

#pragma once

#include "mlir/IR/DialectRegistry.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#else
#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#endif

namespace toy {

/// Registers all of MLIR's own dialects, their extensions, and its passes.
inline void registerAllOfMLIR(mlir::DialectRegistry &registry) {
#if LLVM_VERSION_MAJOR >= 22
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
#else
  // Here those three are inline, and take a minute to compile. The library of
  // the C API holds the same calls, compiled already.
  mlirRegisterAllDialects(wrap(&registry));
  mlirRegisterAllPasses();
#endif
}

} // namespace toy
