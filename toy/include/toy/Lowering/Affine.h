// From whole tensors to loops over buffers, in MLIR's own dialects.

#pragma once

#include "mlir/Pass/PassManager.h"

namespace toy {

/// Lets a context read IR that has already been lowered this far.
void registerAffineDialects(mlir::DialectRegistry &registry);

std::unique_ptr<mlir::Pass> createLowerToAffinePass();
std::unique_ptr<mlir::Pass> createOptimizeLoopsPass();

/// Adds the lowering and its clean-up; with `optimize`, loop fusion too.
void addAffinePasses(mlir::OpPassManager &passes, bool optimize);

/// Cuts a freshly lowered function into parts if it is very long, or holds a
/// lot of memory. Fails, with an error, if it would still hold too much.
mlir::LogicalResult splitIfLarge(mlir::Operation *function);

/// Marks a parameter whose buffer the function can reach in no other way.
inline constexpr llvm::StringLiteral noAliasAttrName = "llvm.noalias";

/// Whether a `func.func` fills each buffer once, and only reads it after that.
bool isSafeToFuse(mlir::Operation *function);

/// Whether fusing a `func.func` takes no more than a few times as long as
/// compiling it does.
bool isQuickToFuse(mlir::Operation *function);

} // namespace toy
