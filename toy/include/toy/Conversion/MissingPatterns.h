#pragma once

#include "mlir/IR/Diagnostics.h"

namespace toy {

/// While this lives, MLIR's "failed to legalize" also says which file to edit.
struct MissingPatternHint : mlir::ScopedDiagnosticHandler {
  MissingPatternHint(mlir::MLIRContext *context, llvm::StringRef file)
      : ScopedDiagnosticHandler(context, [file](mlir::Diagnostic &error) {
          if (llvm::StringRef(error.str()).starts_with("failed to legalize"))
            error.attachNote() << "it needs a pattern in " << file;
          // Failure passes the diagnostic on to the handler that prints it.
          return mlir::failure();
        }) {}
};

} // namespace toy
