// Hardening: skip it on a first reading.

#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace toy {

/// Has the inliner leave the calls in IR that was saved after lowering, where
/// it would undo `-toy-split-main`. This takes the place of the dialects' own
/// inliner interfaces, such as `func::registerInlinerExtension`.
void keepLoweredCalls(mlir::DialectRegistry &registry);

} // namespace toy
