// Hardening: skip it on a first reading. MLIR's types allow shapes that Toy
// cannot compute with: empty ones, dynamic ones, and those that fit no memory.

#pragma once

#include "mlir/IR/OpDefinition.h"

#include <string>

namespace toy {

/// Returns why no tensor can have this shape, or an empty string.
std::string findShapeProblem(llvm::ArrayRef<int64_t> shape);

/// Whether this is a tensor of f64 within the limits.
bool isSupportedTensor(mlir::Type type);

mlir::LogicalResult verifyWithinLimits(mlir::Operation *op);

/// The trait of an operation whose operands and results keep to the limits.
template <typename ConcreteOp>
struct WithinLimits : mlir::OpTrait::TraitBase<ConcreteOp, WithinLimits> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyWithinLimits(op);
  }
};

} // namespace toy
