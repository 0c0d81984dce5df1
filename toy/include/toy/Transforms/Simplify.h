// Rewrites that leave a program's meaning alone, and give it less to do.

#pragma once

#include "mlir/Pass/PassManager.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace toy {

void populateSimplifyPatterns(mlir::RewritePatternSet &patterns);

/// Adds MLIR's canonicalizer, which applies the patterns until none matches.
/// It can also gather each function's constants at its top, without repeats.
void addSimplifyPass(mlir::OpPassManager &passes, bool gatherConstants);

} // namespace toy
