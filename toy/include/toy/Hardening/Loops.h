// Hardening: skip it on a first reading. The passes of Loops.td.

#pragma once

#include "mlir/Pass/Pass.h"

namespace toy {

/// Marks a parameter whose buffer the function can reach in no other way.
inline constexpr llvm::StringLiteral noAliasAttrName = "llvm.noalias";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/Loops.h.inc"

} // namespace toy
