// The passes that make IR in the LLVM dialect ready to leave MLIR.

include "mlir/Pass/PassBase.td"

def EntryPointPass : Pass<"toy-entry-point", "::mlir::ModuleOp"> {
  let summary = "Make main external, and have it return the status 0";
  let description = [{
    That is C's convention, so `lli` and `clang` can use the result.
  }];
}

def FlattenLocationsPass : Pass<"toy-flatten-locations"> {
  let summary = "Give each operation one line of the source";
  let description = [{
    A line table has one place for an instruction: the line in the callee.
  }];
}
