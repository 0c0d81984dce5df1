#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace toy {

/// Lets a context load each dialect that this compiler reads.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace toy
