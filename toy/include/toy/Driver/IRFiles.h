// IR as text and as bytecode, and MLIR's diagnostics in Toy's style.

#pragma once

#include "toy/Frontend/Source.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace toy {

/// Prints the context's diagnostics with the lines of `source` that they are
/// about. `source` must outlive the context.
void reportDiagnostics(mlir::MLIRContext &context, const Source &source);

bool isBytecode(const Source &source);

/// Returns verified IR from text or bytecode, or null after an error.
mlir::OwningOpRef<mlir::ModuleOp> readIR(mlir::MLIRContext &context,
                                         const Source &source);

void writeIR(mlir::ModuleOp module, bool asBytecode, llvm::raw_ostream &os);

/// Adds MLIR's `-mlir-...` options to the command line.
void registerMLIROptions();

} // namespace toy
