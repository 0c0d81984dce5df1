// Which of MLIR's tensors are Toy's. MLIR's types also allow shapes that Toy
// cannot compute with: empty ones, dynamic ones, and those that fit no memory.

#pragma once

#include "mlir/IR/OpDefinition.h"

#include <string>

namespace toy {

/// A literal of up to this many elements is cheap to copy.
inline constexpr int64_t maxSmallLiteral = 64;

/// Returns why no tensor can have this shape, or an empty string.
std::string findShapeProblem(llvm::ArrayRef<int64_t> shape);

/// Whether this is a tensor of f64 within the limits.
bool isSupportedTensor(mlir::Type type);

mlir::LogicalResult verifyWithinLimits(mlir::Operation *op);

/// A trait gives many operations one rule. With this one, the verifier checks
/// that all operands and results keep to the limits.
template <typename ConcreteOp>
struct WithinLimits : mlir::OpTrait::TraitBase<ConcreteOp, WithinLimits> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyWithinLimits(op);
  }
};

} // namespace toy
