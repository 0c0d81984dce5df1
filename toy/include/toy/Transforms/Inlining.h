// A function is generic in shape, so its shapes can only be worked out once it
// has been copied to each place that calls it.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace toy {

/// Adds `toy.cast`, and the interface through which MLIR inlines Toy.
void registerInlining(mlir::Dialect &dialect);

/// Some dialects promise an inliner interface, and MLIR asserts that a loaded
/// one has it. This gives them one that inlines nothing.
void forbidInlining(mlir::Dialect &dialect);

/// Makes every function but `main` private: only calls keep it alive.
void hideAllButMain(mlir::ModuleOp module);

std::unique_ptr<mlir::Pass> createInlinePass();

} // namespace toy
