// How the sanitizers behave, unless ASAN_OPTIONS and its like say otherwise.

#pragma once

// A test may expect its tool to fail, with `not`, but `not` takes no signal.
#define ON_A_FINDING "halt_on_error=1:abort_on_error=1:"

// Only the project's copy of BumpPtrAllocator poisons its slabs, and MLIR's own
// copy then hands out memory from them.
#define FOR_ADDRESS ON_A_FINDING "allow_user_poisoning=0"

#define FOR_UNDEFINED ON_A_FINDING "print_stacktrace=1"

// MLIR's libraries synchronize in ways that the sanitizer cannot see, so what
// they copy and free must not count. With handle_abort, a finding skips LLVM's
// handler for the signal, which would wait forever for the sanitizer's locks.
#define FOR_THREAD ON_A_FINDING "ignore_interceptors_accesses=1:handle_abort=1"
