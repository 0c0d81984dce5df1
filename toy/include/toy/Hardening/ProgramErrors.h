// Hardening: skip it on a first reading.

#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace toy {

/// An executable has no caller to tell of a failed `malloc`, or of output that
/// could not be written. This has it say so, and end with status 1. A module
/// with no `main` is left as it is.
void reportProgramErrors(llvm::Module &ir);

} // namespace toy
