// Hardening: skip it on a first reading. The pass of LongReshapes.td.

#pragma once

#include "mlir/Pass/Pass.h"

namespace toy {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/LongReshapes.h.inc"

} // namespace toy
