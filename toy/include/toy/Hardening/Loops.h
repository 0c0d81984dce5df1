// Hardening: skip it on a first reading. The passes of Loops.td, and the
// rules for loop fusion.

#pragma once

#include "mlir/Pass/Pass.h"

namespace mlir::func {
class FuncOp;
} // namespace mlir::func

namespace toy {

/// Marks a parameter whose buffer the function can reach in no other way.
inline constexpr llvm::StringLiteral noAliasAttrName = "llvm.noalias";

/// Whether a function fills each buffer once, and only reads it after that.
bool isSafeToFuse(mlir::func::FuncOp function);

/// Whether fusing a function takes no more than a few times as long as
/// compiling it does.
bool isQuickToFuse(mlir::func::FuncOp function);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/Loops.h.inc"

} // namespace toy
