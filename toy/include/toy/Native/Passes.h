// Creates and registers the passes of Passes.td.

#pragma once

#include "mlir/Pass/Pass.h"

namespace toy {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Native/Passes.h.inc"

} // namespace toy
