"""From a name to a verified prefix that holds LLVM and MLIR: Pin -> Lock -> Toolchain.

`resolve` turns a name into a `NamedPin`, which is built in or a project's. Its `Lock` gives the toolchain's identity,
by which the `store` finds it. If it is not there, `install` gets it: a new source of toolchains goes into that module.
"""
