#pragma once

#include "mlir/Pass/PassManager.h"

namespace toy {

/// Adds the passes that fuse the loops of a function, and forward its stores.
void buildOptimizeLoopsPipeline(mlir::OpPassManager &passes);

} // namespace toy
