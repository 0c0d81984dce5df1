// Starts MLIR, or LLVM where there is no more, and says how the libraries that
// it was linked with were built.

#ifdef LLVM_ALONE
#include "llvm/IR/LLVMContext.h"
#else
#include "mlir/IR/MLIRContext.h"
#endif
#include "llvm/Config/abi-breaking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

// The type information of llvm::raw_ostream, which only exists with RTTI.
extern "C" const char _ZTIN4llvm11raw_ostreamE __attribute__((weak));

int main() {
#ifdef LLVM_ALONE
  bool started = llvm::LLVMContext().getMDKindID("tbaa") != 0;
#else
  bool started = !mlir::MLIRContext().getLoadedDialects().empty();
#endif
#if LLVM_VERSION_MAJOR >= 19
  bool assertions =
      llvm::is_contained(llvm::cl::getCompilerBuildConfig(), "+assertions");
#else
  // By default these checks follow the assertions, and the link verifies them.
  bool assertions = LLVM_ENABLE_ABI_BREAKING_CHECKS;
#endif
  llvm::outs() << LLVM_VERSION_STRING << " " << assertions << " "
               << (&_ZTIN4llvm11raw_ostreamE != nullptr) << "\n";
  return started ? 0 : 1;
}
