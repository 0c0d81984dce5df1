// The pipelines that lead through linalg, in place of `toy-to-affine`.

#pragma once

#include "mlir/Pass/PassManager.h"

namespace toy {

/// `toy-to-linalg`: from simplified Toy to fused operations on tensors.
void buildToLinalgPipeline(mlir::OpPassManager &passes);

/// `toy-bufferize`: from tensors to buffers, each of which is freed.
void buildBufferizePipeline(mlir::OpPassManager &passes);

/// `toy-lower-vectors`: leaves only what `toy-to-llvm` knows.
void buildLowerVectorsPipeline(mlir::OpPassManager &passes);

void registerLinalgPipelines();

} // namespace toy
