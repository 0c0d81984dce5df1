// How the dialect and its operations become known to MLIR.

#pragma once

#include "mlir/IR/OperationSupport.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace toy {

/// Lets contexts that are made from `registry` load the dialect.
void registerToyDialect(mlir::DialectRegistry &registry);

/// Adds the operations of Ops.td and ProgramOps.td to the dialect.
void registerCoreOps(mlir::Dialect &dialect);

/// Adds those of ProgramOps.td alone.
void registerProgramOps(mlir::Dialect &dialect);

/// Does what `Dialect::addOperations` does, from outside the dialect's class.
template <typename... Ops>
void registerOps(mlir::Dialect &dialect) {
  (mlir::RegisteredOperationName::insert<Ops>(dialect), ...);
}

} // namespace toy
