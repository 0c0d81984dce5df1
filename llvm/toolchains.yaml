# Every pin, stated once. After changing a conda pin, run `./inv toolchain-lock`.
format: 1

default: prebuilt

conda:
  channel: conda-forge
  # The oldest system that the locked packages must run on.
  glibc: "2.28"
  linux: "4.18"
  build_tools: [clangxx==21.1.8, lld==21.1.8, cmake, ninja, ccache]

# Toolchains from conda packages: name, then the version of LLVM and MLIR.
prebuilt:
  prebuilt: 21.1.8
