// MLIR only says that it "failed to legalize" an operation. These say why.

#pragma once

#include "toy/Dialect/Ops.h"

#include "mlir/Transforms/DialectConversion.h"

namespace toy {

inline mlir::LogicalResult checkShapes(mlir::ModuleOp module,
                                       const mlir::TypeConverter &types) {
  auto isConvertible = [&](mlir::Type type) {
    return bool(types.convertType(type));
  };
  for (FuncOp function : module.getOps<FuncOp>()) {
    for (mlir::Operation &op : function.front())
      if (!llvm::all_of(op.getResultTypes(), isConvertible))
        return op.emitOpError(
            "has no shape yet: it must be inlined and have its shape inferred "
            "or, if a rewrite pattern made it, be given one there");
    if (!llvm::all_of(function.getArgumentTypes(), isConvertible))
      return function.emitOpError("has a parameter without a shape");
  }
  return mlir::success();
}

/// While this lives, that failure also says which file to edit.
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
