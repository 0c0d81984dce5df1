"""A pinned LLVM and MLIR for any project, and the Toy compilers from one source."""

__version__ = "0.1.0"
