// From a syntax tree to the toy dialect.

#pragma once

#include "toy/Frontend/Source.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace toy {

/// Parses `source` and returns verified IR, or null after reporting an error.
mlir::OwningOpRef<mlir::ModuleOp> generateIR(mlir::MLIRContext &context,
                                             const Source &source);

} // namespace toy
