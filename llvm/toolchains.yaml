# The built-in pins, and the defaults that a project's lock starts from.
# After changing a version or a package here, run `./inv toolchain-lock`.
format: 1

default: prebuilt

# A toolchain passes these before it becomes visible.
basic_probes: [SDK, options]

conda:
  channel: conda-forge
  # The oldest system that the locked packages must run on.
  glibc: "2.28"
  linux: "4.18"
  # Each toolchain has these, and clang and lld.
  build_tools: [cmake>=4.2, ninja, ccache]
  # From each release of clang on, the newest libstdc++ that fits. With 15 or later, LLVM's own ranges do not compile as
  # C++20, and an older clang cannot read a library that is much newer. LLVM before 15 relies on includes that 13 dropped.
  libstdcxx: {5: 12, 15: 13, 19: 14}
  # A prebuilt one also has clangd, and the headers of the libraries that LLVM links.
  # Any later libclang would bring a second LLVM along. A release gets those that the channel has for it.
  for_projects: [clang-tools, "libclang13=={version}", zlib, libxml2-devel]
  # Dependencies that no lock holds, as `name version build`. Not every mirror has MLIR 22's shared libraries, and Toy
  # links the static ones.
  left_out: [libmlir22 22.1.0 hb700be7_0]
  # Any release of the channel from this major on can be chosen by its number, as in prebuilt-17 or prebuilt-17.0.6.
  oldest_llvm: 5
  # A release whose own clang is older than this, or is not on the channel, gets the nearest of the others.
  oldest_clang: 16
  other_clangs: [18, 19]

# Toolchains from conda packages: name, then the version of LLVM, MLIR, clang and lld.
prebuilt:
  prebuilt: 21.1.8
  prebuilt-20: 20.1.8
  prebuilt-22: 22.1.0

# The conda packages of the parts that are not built. The Python ones are within what MLIR 20 to 22 ask for.
part_packages:
  python-interpreter: [python=3.12, nanobind=2.9, pybind11=2.13, "numpy<=2.1.2", ml_dtypes, pyyaml, typing_extensions]
  clangd: [clang-tools==21.1.8, libclang13==21.1.8]

# The source that the other parts are built from. Any of a toolchain's major serves, and its own is downloaded.
# `files` is `digest_of` in toyforge/toolchain/parts/source_files.py, and was computed from Debian's archives.
# `sha256` is that of the archive at `url`, as conda-forge's recipe has it. A source passes if either is right.
release_sources:
  17.0.6:
    url: https://github.com/llvm/llvm-project/releases/download/llvmorg-17.0.6/llvm-project-17.0.6.src.tar.xz
    sha256: 58a8818c60e6627064f312dbf46c02d9949956558340938b71cf731ad8bc0813
    files: 050d5af2dec77ae2710a9e4fdc84086e88f4c323bef97e9792771ff21923fb64
  18.1.8:
    url: https://github.com/llvm/llvm-project/releases/download/llvmorg-18.1.8/llvm-project-18.1.8.src.tar.xz
    files: 9384f440c8377f6ac13ea45f49c55474d9ae9ee9b2b91c85a393b43cc58d5b31
  19.1.7:
    url: https://github.com/llvm/llvm-project/archive/refs/tags/llvmorg-19.1.7.tar.gz
    sha256: 59abea1c22e64933fad4de1671a61cdb934098793c7a31b333ff58dc41bff36c
    files: c1aa0410d0e4fbfae8bcbaa65e7426014e6f5e5e029981211de06bc1f93bd6f8
  20.1.8:
    url: https://github.com/llvm/llvm-project/archive/refs/tags/llvmorg-20.1.8.tar.gz
    sha256: a6cbad9b2243b17e87795817cfff2107d113543a12486586f8a055a2bb044963
  21.1.8:
    url: https://github.com/llvm/llvm-project/archive/refs/tags/llvmorg-21.1.8.tar.gz
    sha256: 7ba3f2a8d8fda88be18a31d011e8195d3b7f87f9fa92b20c94cba2d7f65b0e3f
    files: 4838ec5ad8a08c418c50c391821789bd7f25da62f78738eb02a4ee927c83f9f5
  22.1.0:
    url: https://github.com/llvm/llvm-project/archive/refs/tags/llvmorg-22.1.0.tar.gz
    sha256: 933765a1c2cd518d95a9033a92d88d7109a79aefa4609247c31f28b8bc8dd96e
  22.1.8:
    url: https://github.com/llvm/llvm-project/releases/download/llvmorg-22.1.8/llvm-project-22.1.8.src.tar.xz
    files: 3a3a242b1b588a0a3f8267ba53fb0046cf59a681805bb55d88a5a04b367d8795

# What `llvm-build` builds.
source:
  version: 21.1.4
  tag: llvmorg-21.1.4
  commit: 222fc11f2b8f25f6a0f4976272ef1bb7bf49521d
  repository: https://github.com/llvm/llvm-project.git
  url: https://github.com/llvm/llvm-project/releases/download/llvmorg-21.1.4/llvm-project-21.1.4.src.tar.xz
  sha256: a01ad7e5167780c945871d75c0413081d12067607a6de5cf71dc3e8d1a82112c
  # The clang and lld that build it, and that it keeps in tools/.
  compiler: 21.1.8

  # The folders of the archive that the build reads.
  unpack: [cmake, llvm, mlir, third-party]
  skip:
    - llvm/benchmarks
    - llvm/docs
    - llvm/examples
    - llvm/test
    - llvm/unittests
    - mlir/docs
    - mlir/examples
    - mlir/test
    - mlir/unittests

  options:
    CMAKE_BUILD_TYPE: Release
    LLVM_ENABLE_PROJECTS: mlir
    LLVM_TARGETS_TO_BUILD: Native;NVPTX;AMDGPU
    LLVM_ENABLE_ASSERTIONS: "ON"
    LLVM_ENABLE_RTTI: "ON"
    LLVM_USE_LINKER: lld
    LLVM_INSTALL_UTILS: "ON"
    # Nothing is picked up from the machine that builds.
    LLVM_ENABLE_ZLIB: "OFF"
    LLVM_ENABLE_LIBXML2: "OFF"
    LLVM_ENABLE_ZSTD: "OFF"
    LLVM_ENABLE_LIBEDIT: "OFF"
    LLVM_ENABLE_LIBPFM: "OFF"
    LLVM_ENABLE_BINDINGS: "OFF"
    LLVM_APPEND_VC_REV: "OFF"
    LLVM_USE_RELATIVE_PATHS_IN_FILES: "ON"
    CMAKE_INSTALL_RPATH: $ORIGIN/../lib;$ORIGIN/../tools/lib
    # Work whose results nobody would use.
    LLVM_ENABLE_WARNINGS: "OFF"
    LLVM_INCLUDE_BENCHMARKS: "OFF"
    LLVM_INCLUDE_DOCS: "OFF"
    LLVM_INCLUDE_EXAMPLES: "OFF"
    LLVM_INCLUDE_TESTS: "OFF"
    # The whole SDK has these whatever this says.
    MLIR_INSTALL_AGGREGATE_OBJECTS: "OFF"

  # Without --full, these and all that they link: what toy/ and llvm/probes/ use. llc brings the three back ends.
  targets:
    - FileCheck
    - count
    - llc
    - mlir-tblgen
    - not
    - MLIRAffineToStandard
    - MLIRAffineTransforms
    - MLIRArithToLLVM
    - MLIRBuiltinToLLVMIRTranslation
    - MLIRBytecodeWriter
    - MLIRCAPIIR
    - MLIRControlFlowToLLVM
    - MLIRExecutionEngine
    - MLIRFuncToLLVM
    - MLIRLLVMIRTransforms
    - MLIRLLVMToLLVMIRTranslation
    - MLIRLspServerLib
    - MLIRMemRefToLLVM
    - MLIROptLib
    - MLIRParser
    - MLIRReconcileUnrealizedCasts
    - MLIRSCFToControlFlow
    - MLIRTransforms
  # What any project needs, and so gets besides the `targets` of its own pin.
  essential_targets: [FileCheck, count, mlir-tblgen, not, MLIRIR]
  components: [cmake-exports, llvm-headers, mlir-cmake-exports, mlir-headers]
