#pragma once

#include "toy/Compat/Create.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace toy {

/// Builds a loop for each dimension, and has `body` fill the innermost one.
/// Returns the loops, outermost first. A scalar needs none.
inline llvm::SmallVector<mlir::affine::AffineForOp>
buildLoops(mlir::OpBuilder &builder, mlir::Location location,
           llvm::ArrayRef<int64_t> shape,
           llvm::function_ref<void(mlir::ValueRange indices)> body) {
  mlir::OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  llvm::SmallVector<mlir::affine::AffineForOp> loops;
  llvm::SmallVector<mlir::Value> indices;
  for (int64_t size : shape) {
    auto loop = createOp<mlir::affine::AffineForOp>(builder, location, 0, size);
    builder.setInsertionPointToStart(loop.getBody());
    loops.push_back(loop);
    indices.push_back(loop.getInductionVar());
  }
  body(indices);
  return loops;
}

} // namespace toy
