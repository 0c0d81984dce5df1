// This folder holds all that differs between the supported versions of MLIR.

#pragma once

#include "mlir/IR/Builders.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

/// Makes an operation at the builder's insertion point.
template <typename Op, typename... Args>
Op createOp(mlir::OpBuilder &builder, mlir::Location location, Args &&...args) {
#if LLVM_VERSION_MAJOR >= 21
  return Op::create(builder, location, std::forward<Args>(args)...);
#else
  return builder.create<Op>(location, std::forward<Args>(args)...);
#endif
}

} // namespace toy
