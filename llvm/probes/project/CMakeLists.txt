# A project as people write them, which knows nothing of toyforge: LLVM's CMake modules, TableGen, and a lit suite.
cmake_minimum_required(VERSION 3.20)
project(ordinary LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}" "${MLIR_CMAKE_DIR}")
include(AddLLVM)
include(TableGen)
include(AddMLIR)
include_directories(${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

set(LLVM_TARGET_DEFINITIONS "${CMAKE_SOURCE_DIR}/../sdk.td")
mlir_tablegen(Ops.h.inc -gen-op-decls)
add_public_tablegen_target(OpsIncGen)

# The static library names zlib and others in its link line.
add_executable(shout shout.cpp)
llvm_update_compile_flags(shout)
target_link_libraries(shout PRIVATE LLVMSupport)

configure_lit_site_cfg("${CMAKE_SOURCE_DIR}/test/lit.site.cfg.py.in" "${CMAKE_BINARY_DIR}/test/lit.site.cfg.py")
add_lit_testsuite(check-ordinary "Testing" "${CMAKE_BINARY_DIR}/test" DEPENDS shout OpsIncGen)
