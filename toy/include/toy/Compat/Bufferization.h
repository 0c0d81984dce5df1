#pragma once

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

#if LLVM_VERSION_MAJOR >= 21
using ToBufferOp = mlir::bufferization::ToBufferOp;
#else
using ToBufferOp = mlir::bufferization::ToMemrefOp;
#endif

} // namespace toy
