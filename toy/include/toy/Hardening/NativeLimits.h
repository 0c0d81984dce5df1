// Hardening: skip it on a first reading. These keep LLVM's time in step with a
// program's length, and a running program from crashing.

#pragma once

#include <cstddef>

namespace llvm {
class Module;
} // namespace llvm

namespace toy {

/// Unrolling can fold a short program down to the numbers that it prints. It
/// also makes hundreds of instructions of each loop, so longer ones go without.
void limitUnrolling(llvm::Module &ir);

/// The `main` of a split program can hold thousands of buffers at once, and the
/// careful register allocator compares them in pairs. It cannot be switched off
/// for one function alone.
bool isQuickToCompile(llvm::Module &ir);

/// The lowered code never checks an allocation, and would crash on failure.
void *allocateOrExit(size_t bytes);

} // namespace toy
