// Hardening: skip it on a first reading.

#pragma once

#include "toy/Target/CodegenOptions.h"

namespace toy {

/// Keeps LLVM's time in step with a program's length, and a program in the JIT
/// from crashing. `options.optimize` must be set before.
void addNativeLimits(CodegenOptions &options);

} // namespace toy
