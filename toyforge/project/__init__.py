"""Building, testing and watching any MLIR project."""
