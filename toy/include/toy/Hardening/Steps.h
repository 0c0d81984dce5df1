// Hardening: skip it on a first reading. The passes of Steps.td.

#pragma once

#include "mlir/Pass/Pass.h"

namespace toy {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/Steps.h.inc"

} // namespace toy
