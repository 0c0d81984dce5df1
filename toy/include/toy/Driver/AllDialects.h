#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace toy {

/// A schedule may use any of MLIR's transform operations and passes, so the
/// compiler has them all, with the translations to LLVM IR that it needs.
void registerAllDialectsAndPasses(mlir::DialectRegistry &registry);

} // namespace toy
