#pragma once

#include <cstdlib>
#include <functional>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace toy {

/// How LLVM IR becomes machine code, and where the caller may step in.
struct CodegenOptions {
  bool optimize = false;

  /// Each of these may change the IR, before LLVM's optimizer would see it.
  std::vector<std::function<void(llvm::Module &)>> preparations;

  /// Is given the optimized IR. If it says no, the code generator takes its
  /// quickest way.
  std::function<bool(llvm::Module &)> isWorthCare = [](llvm::Module &) {
    return true;
  };

  /// What a program in the JIT calls for `malloc`.
  void *(*allocate)(size_t) = std::malloc;
};

} // namespace toy
