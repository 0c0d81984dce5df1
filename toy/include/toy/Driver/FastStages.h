// The driver's side of the stages that lead through linalg: their flags, which
// pipelines they take, and their files.

#pragma once

#include "toy/Driver/CommandLine.h"
#include "toy/Driver/Stage.h"
#include "toy/Target/CodegenOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace toy {

bool printScheduleIfAsked();

/// Returns why the flags do not go together, or null.
const char *findFlagProblem(Stage stage);

/// With `-export`, adds the pass that must come before inlining.
void addExportPass(mlir::PassManager &passes);

/// Takes simplified Toy as far as `stage`, or to the LLVM dialect. This is a
/// step of its own, because the way depends on how large the inlined program
/// is.
ExitStatus lowerFast(mlir::ModuleOp module, Stage stage, bool optimize,
                     bool lineTables);

ExitStatus writeObject(mlir::ModuleOp module, CodegenOptions options,
                       llvm::StringRef outputPath);
//% if gpu
ExitStatus writeKernels(mlir::ModuleOp module, Stage stage,
                        llvm::StringRef outputPath);
//% endif

} // namespace toy
