#pragma once

#include "toy/Dialect/Registration.h"
//% if affine
#include "toy/Lowering/Affine.h"
//% endif
//% if llvm
#include "toy/Lowering/LLVM.h"
//% endif

namespace toy {

/// Registers every dialect that this compiler reads or makes.
inline void registerDialects(mlir::DialectRegistry &registry) {
  registerToyDialect(registry);
  //% if affine
  registerAffineDialects(registry);
  //% endif
  //% if llvm
  registerLLVMDialect(registry);
  //% endif
}

} // namespace toy
