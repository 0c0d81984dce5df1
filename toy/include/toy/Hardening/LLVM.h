// Hardening: skip it on a first reading. The passes of LLVM.td.

#pragma once

#include "mlir/Pass/Pass.h"

namespace toy {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/LLVM.h.inc"

} // namespace toy
