"""A pinned LLVM and MLIR for any project, and seven Toy compilers from one source."""

from toyforge import forwarding

__version__ = "0.1.0"

forwarding.install()
