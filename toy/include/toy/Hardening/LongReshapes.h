// Hardening: skip it on a first reading. Folding thousands of reshapes must not
// take memory as the square of their number.

#pragma once

#include "mlir/IR/BuiltinAttributes.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace toy {

/// A literal in a new shape is a copy. Says whether any number of them is fine.
bool isCheapToCopy(mlir::DenseElementsAttr elements);

/// Adds the patterns that ration large copies, and keep locations short.
void populateLongReshapePatterns(mlir::RewritePatternSet &patterns);

} // namespace toy
