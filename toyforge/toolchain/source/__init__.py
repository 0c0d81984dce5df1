"""The `source` toolchain: LLVM and MLIR built from an archive."""
