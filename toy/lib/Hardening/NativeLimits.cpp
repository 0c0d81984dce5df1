// Hardening: skip it on a first reading.

#include "toy/Hardening/NativeLimits.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

#include <cstdlib>
#include <deque>

void toy::limitUnrolling(llvm::Module &ir) {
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

bool toy::isQuickToCompile(llvm::Module &ir) {
  constexpr unsigned maxInstructions = 5000;
  return llvm::all_of(ir, [](llvm::Function &function) {
    return function.getInstructionCount() <= maxInstructions;
  });
}

void *toy::allocateOrExit(size_t bytes) {
  if (void *memory = std::malloc(bytes))
    return memory;
  llvm::errs() << "error: the program ran out of memory\n";
  std::exit(1);
}
