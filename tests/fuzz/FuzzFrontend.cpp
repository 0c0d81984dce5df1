// A libFuzzer target for the lexer, the parser, the dump and IR generation.

#include "toy/Driver/IRFiles.h"
#include "toy/Frontend/Parser.h"
#include "toy/IRGen/IRGen.h"

#include "mlir/IR/MLIRContext.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  toy::Source source("input.toy", std::string(data, size));
  std::optional<toy::ast::Module> program = toy::parse(source);
  if (!program)
    return 0;
  toy::dump(*program, source, llvm::nulls());

  // A context never frees its attributes, so each input gets a new one.
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  toy::reportDiagnostics(context, source);
  if (auto module = toy::generateIR(context, source))
    toy::writeIR(*module, /*asBytecode=*/false, llvm::nulls());
  return 0;
}
