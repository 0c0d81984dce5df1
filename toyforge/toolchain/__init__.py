"""From a pin to a verified prefix that holds LLVM and MLIR."""
