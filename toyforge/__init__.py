"""A pinned LLVM and MLIR, and seven Toy compilers from one source."""

__version__ = "0.1.0"
