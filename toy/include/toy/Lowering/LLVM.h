// From loops and buffers to MLIR's LLVM dialect, and on to running code.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace toy {

/// Lets a context read the LLVM dialect.
void registerLLVMDialect(mlir::DialectRegistry &registry);

/// Builds the operations with which a running program writes.
struct Output {
  virtual ~Output() = default;
  virtual void writeElement(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::Value element) const = 0;
  virtual void endLine(mlir::OpBuilder &builder,
                       mlir::Location location) const = 0;
};

/// Replaces each `toy.print` of a buffer by loops that write its elements.
void expandPrints(mlir::ModuleOp module, const Output &output);

std::unique_ptr<mlir::Pass> createLowerToLLVMPass();

/// Fails on any operation, type or attribute of the toy dialect, however deeply
/// it is nested.
std::unique_ptr<mlir::Pass> createAuditPass();

/// With `lineTables`, the result says which line of Toy each part came from.
void addLLVMPasses(mlir::OpPassManager &passes, bool lineTables);

/// Returns LLVM IR for this machine as text, or nothing after an error.
std::optional<std::string> translateToLLVMIR(mlir::ModuleOp module,
                                             bool optimize);

/// Compiles the module in memory, and calls its `main`.
mlir::LogicalResult runMain(mlir::ModuleOp module, bool optimize);

} // namespace toy
