#pragma once

#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#else
#include "mlir/Dialect/Affine/Passes.h"
#endif
