"""Builds LLVM and MLIR from an archive or a commit."""
