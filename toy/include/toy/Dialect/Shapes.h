// Toy's tensors are MLIR's own: `tensor<2x3xf64>`, or `tensor<*xf64>` while the
// shape is unknown.

#pragma once

#include "mlir/IR/BuiltinTypes.h"

#include <string>

namespace toy {

/// Spells a shape for a message, as in "2x3".
std::string describeShape(llvm::ArrayRef<int64_t> shape);

/// Whether one value could have both types: they are equal, or they are tensors
/// and the shape of one is unknown.
bool areCompatible(mlir::Type first, mlir::Type second);

/// Whether `input` can be reshaped to `result`, for all that is known of it.
bool canReshape(mlir::Type input, mlir::Type result);

mlir::TensorType getTransposedType(mlir::TensorType type);

} // namespace toy
