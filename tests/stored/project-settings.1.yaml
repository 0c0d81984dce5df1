format: 1
precompile: false
precompiled_gigabytes: 2.5
project:
  source: compiler
  preset: release
  cmake_args: [-DCMAKE_BUILD_TYPE=Release]
  test_target: check-calc
  driver: calcc
  opt: calc-opt
llvm:
  source: https://files.example/llvm-project.tar.xz
  sha256: a01ad7e5167780c945871d75c0413081d12067607a6de5cf71dc3e8d1a82112c
  patches: [patches]
  options: {LLVM_TARGETS_TO_BUILD: [Native, NVPTX], LLVM_ENABLE_RTTI: OFF}
  targets: [mlir-opt]
packages: [gtest]
toolchain_store: https://files.example/toolchains
