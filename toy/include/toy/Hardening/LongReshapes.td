// Hardening: skip it on a first reading. This runs ahead of `-canonicalize`.

include "mlir/Pass/PassBase.td"

def FoldLongReshapesPass : Pass<"toy-fold-long-reshapes", "::mlir::ModuleOp"> {
  let summary = "Fold many or large reshapes in linear memory; leave a few";
  let description = [{
    It canonicalizes a function that has a long chain of reshapes, or reshapes
    and a large literal. Unlike `-canonicalize`, it keeps locations short, and
    folds the reshapes of large literals until an allowance is used up.
  }];
}
