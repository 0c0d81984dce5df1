"""The parts of the SDK that a toolchain may lack, such as MLIR's Python bindings. Each is made on first need.

`kinds` lists them, and says which a toolchain lacks. `supply` makes one, and `folders` keeps it. The overlay has links
to all of them from the start, so it never changes. A new part is a row in `kinds`, and a CMake project in llvm/parts/.
"""
