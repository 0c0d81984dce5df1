#include "toy/Driver/IRFiles.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace toy;

static constexpr int maxNesting = 1024;

static void report(const Source &source, Location location, StringRef severity,
                   const std::string &message) {
  auto place = location->findInstanceOf<FileLineColLoc>();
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

void toy::reportDiagnostics(MLIRContext &context, const Source &source) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([&source](Diagnostic &diagnostic) {
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    report(source, diagnostic.getLocation(), isError ? "error" : "warning",
           diagnostic.str());
    // A location can record the calls that led to it.
    for (auto site = dyn_cast<CallSiteLoc>(diagnostic.getLocation()); site;
         site = dyn_cast<CallSiteLoc>(site.getCaller()))
      report(source, site.getCaller(), "note", "called from here");
    for (Diagnostic &note : diagnostic.getNotes())
      report(source, note.getLocation(), "note", note.str());
  });
}

bool toy::isBytecode(const Source &source) {
  return mlir::isBytecode({source.getText(), source.getName()});
}

/// MLIR's parser recurses at each bracket, and has no limit of its own.
static bool checkNesting(const Source &source) {
  StringRef text = source.getText();
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"') {
      while (++i < text.size() && text[i] != '"' && text[i] != '\n')
        i += text[i] == '\\';
    } else if (c == '/' && text.substr(i).starts_with("//")) {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      bool isArrow = c == '>' && i > 0 && text[i - 1] == '-';
      depth -= depth > 0 && !isArrow;
    } else if ((c == '(' || c == '[' || c == '{' || c == '<') &&
               ++depth > maxNesting) {
      StringRef before = text.take_front(i);
      source.report(
          {unsigned(before.count('\n') + 1), unsigned(i - before.rfind('\n'))},
          "error",
          "Parse error: more than the limit of " + Twine(maxNesting) +
              " nested brackets");
      return false;
    }
  }
  return true;
}

OwningOpRef<ModuleOp> toy::readIR(MLIRContext &context, const Source &source) {
  if (!isBytecode(source) && !checkNesting(source))
    return nullptr;

  // MLIR's readers trust their input in places, and damage can derail them.
  OwningOpRef<ModuleOp> module;
  llvm::CrashRecoveryContext::Enable();
  bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    ParserConfig config(&context, /*verifyAfterParse=*/false);
    // Returning failure passes a diagnostic on to the next handler.
    ScopedDiagnosticHandler label(&context, [](Diagnostic &diagnostic) {
      Diagnostic labelled(diagnostic.getLocation(), diagnostic.getSeverity());
      labelled << "Parse error: " << diagnostic.str();
      diagnostic = std::move(labelled);
      return failure();
    });
    module =
        parseSourceString<ModuleOp>(source.getText(), config, source.getName());
  });
  if (survived && module)
    survived = llvm::CrashRecoveryContext().RunSafely([&] {
      if (failed(verify(*module)))
        module = nullptr;
    });
  llvm::CrashRecoveryContext::Disable();
  if (survived)
    return module;
  ::report(source, UnknownLoc::get(&context), "error",
           "the file is damaged: MLIR could not read it");
  // Memory may be in any state, so no destructor can be trusted.
  std::_Exit(1);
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
