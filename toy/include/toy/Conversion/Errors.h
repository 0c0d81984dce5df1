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

/// Has that error also say which file to edit. A conversion tells its listener
/// when a pattern runs, so an error at any other time is the conversion's own.
class MissingPatternHint : public mlir::RewriterBase::Listener {
public:
  MissingPatternHint(mlir::MLIRContext *context, llvm::StringRef file)
      : handler(context, [this, file](mlir::Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error &&
              !isInPattern)
            diagnostic.attachNote() << "it needs a pattern in " << file;
          // Failure passes the diagnostic on to the handler that prints it.
          return mlir::failure();
        }) {}

  void notifyPatternBegin(const mlir::Pattern &, mlir::Operation *) override {
    isInPattern = true;
  }
  void notifyPatternEnd(const mlir::Pattern &, mlir::LogicalResult) override {
    isInPattern = false;
  }

private:
  bool isInPattern = false;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace toy
