#pragma once

namespace toy {

/// Has a crash say how to debug it, and adds `-debug` and `-debug-only` where
/// LLVM lacks them. Call it before the command line is parsed.
void enableDebugging();

} // namespace toy
