#include "toy/Driver/IRFiles.h"
#include "toy/Hardening/InputGuards.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace toy;

static void report(const Source &source, Location location, StringRef severity,
                   const std::string &message) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  // MLIR puts what concerns a whole file at its line 0.
  if (place && place.getLine() == 0)
    place = nullptr;
  if (place && place.getFilename() == source.getName() && !isBytecode(source))
    return source.report({place.getLine(), place.getColumn()}, severity,
                         message);
  // IR from a file remembers the places in the program that it came from.
  if (place)
    llvm::errs() << place.getFilename().getValue() << ":" << place.getLine()
                 << ":" << place.getColumn();
  else if (isBytecode(source))
    llvm::errs() << source.getName() << ":1:1";
  else
    return source.report({}, severity, message);
  llvm::errs() << ": " << severity << ": " << message << "\n";
}

/// A location can record the calls that led to it.
static void reportCallers(const Source &source, Location location) {
  for (auto site = dyn_cast<CallSiteLoc>(location); site;
       site = dyn_cast<CallSiteLoc>(site.getCaller())) {
    reportCallers(source, site.getCallee());
    report(source, site.getCaller(), "note", "called from here");
  }
}

void toy::reportDiagnostics(MLIRContext &context, const Source &source) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([&source](Diagnostic &diagnostic) {
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    report(source, diagnostic.getLocation(), isError ? "error" : "warning",
           diagnostic.str());
    reportCallers(source, diagnostic.getLocation());
    for (Diagnostic &note : diagnostic.getNotes())
      report(source, note.getLocation(), "note", note.str());
  });
}

bool toy::isBytecode(const Source &source) {
  return mlir::isBytecode({source.getText(), source.getName()});
}

OwningOpRef<ModuleOp> toy::readIR(MLIRContext &context, const Source &source) {
  if (!isBytecode(source) && !checkTextLimits(source))
    return nullptr;
  CrashAsError guard(source);

  OwningOpRef<ModuleOp> module;
  {
    // Returning failure passes a diagnostic on to the next handler.
    ScopedDiagnosticHandler label(&context, [](Diagnostic &diagnostic) {
      Diagnostic labelled(diagnostic.getLocation(), diagnostic.getSeverity());
      labelled << "Parse error: " << diagnostic.str();
      diagnostic = std::move(labelled);
      return failure();
    });
    ParserConfig config(&context, /*verifyAfterParse=*/false);
    module =
        parseSourceString<ModuleOp>(source.getText(), config, source.getName());
  }
  if (!module || failed(verify(*module)))
    return nullptr;
  return module;
}

void toy::writeIR(ModuleOp module, bool asBytecode, llvm::raw_ostream &os) {
  // Writing fails only for a version of the format that it cannot make.
  if (asBytecode)
    return (void)writeBytecodeToFile(module, os);
  module->print(os, OpPrintingFlags().assumeVerified().useLocalScope());
  os << "\n";
}

void toy::registerMLIROptions() {
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  registerAsmPrinterCLOptions();
}
