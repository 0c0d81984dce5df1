format: 1
chapter: 6
teaches: globals and calls in the LLVM dialect
