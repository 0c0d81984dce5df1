// The entry point of mlir-runner, which no package has as a library.

#include "mlir/ExecutionEngine/JitRunner.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/TargetSelect.h"

int main(int count, char **words) {
  llvm::InitLLVM session(count, words);
  mlir::DialectRegistry translatable;
  mlir::registerAllToLLVMIRTranslations(translatable);
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmParser();
  llvm::InitializeNativeTargetAsmPrinter();
  return mlir::JitRunnerMain(count, words, translatable);
}
