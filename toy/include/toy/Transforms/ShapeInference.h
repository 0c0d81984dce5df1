// Works out the shape of every tensor, once the calls have been inlined.

#pragma once

#include "mlir/IR/OpDefinition.h"
#include "mlir/Pass/Pass.h"

#include "toy/Transforms/ShapeInference.h.inc"

namespace toy {

/// Gives the operations of Ops.td ShapeInferenceOpInterface.
void registerShapeInference(mlir::MLIRContext &context);

std::unique_ptr<mlir::Pass> createShapeInferencePass();

} // namespace toy
