// Hardening: skip it on a first reading.

#include "toy/Hardening/NativeLimits.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

#include <cstdlib>
#include <deque>

/// Unrolling can fold a short program down to the numbers that it prints. It
/// also makes hundreds of instructions of each loop, so longer ones go without.
static void limitUnrolling(llvm::Module &ir) {
  constexpr size_t maxUnrolledLoops = 12;
  std::deque<llvm::LoopInfo> functions;
  llvm::SmallVector<llvm::Loop *> loops;
  for (llvm::Function &function : ir)
    if (!function.isDeclaration())
      loops.append(functions.emplace_back(llvm::DominatorTree(function))
                       .getLoopsInPreorder());
  if (loops.size() > maxUnrolledLoops)
    for (llvm::Loop *loop : loops)
      loop->setLoopAlreadyUnrolled();
}

/// The `main` of a split program can hold thousands of buffers at once, and the
/// careful register allocator compares them in pairs. It cannot be switched off
/// for one function alone.
static bool isQuickToCompile(llvm::Module &ir) {
  constexpr unsigned maxInstructions = 5000;
  return llvm::all_of(ir, [](llvm::Function &function) {
    return function.getInstructionCount() <= maxInstructions;
  });
}

/// The lowered code never checks an allocation, and would crash on failure.
static void *allocateOrExit(size_t bytes) {
  if (void *memory = std::malloc(bytes))
    return memory;
  llvm::errs() << "error: the program ran out of memory\n";
  std::exit(1);
}

void toy::addNativeLimits(CodegenOptions &options) {
  if (options.optimize)
    options.preparations.push_back(limitUnrolling);
  options.isWorthCare = isQuickToCompile;
  options.allocate = allocateOrExit;
}
