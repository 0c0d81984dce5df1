# A project as people write them, which knows nothing of toyforge: LLVM's CMake modules, TableGen, and a lit suite.
cmake_minimum_required(VERSION 3.20)
project(ordinary LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
option(WITH_MLIR "Use MLIR as well as LLVM" ON)

find_package(LLVM REQUIRED CONFIG)
if(WITH_MLIR)
  find_package(MLIR REQUIRED CONFIG)
endif()
list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR} ${MLIR_CMAKE_DIR})
include(AddLLVM)
include_directories(${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

# The static library names zlib and others in its link line.
add_executable(shout shout.cpp)
llvm_update_compile_flags(shout)
target_link_libraries(shout PRIVATE LLVMSupport)

if(WITH_MLIR)
  include(TableGen)
  include(AddMLIR)
  set(LLVM_TARGET_DEFINITIONS "${CMAKE_SOURCE_DIR}/../sdk.td")
  mlir_tablegen(Ops.h.inc -gen-op-decls)
  add_public_tablegen_target(OpsIncGen)
  add_dependencies(shout OpsIncGen)
endif()

configure_lit_site_cfg("${CMAKE_SOURCE_DIR}/test/lit.site.cfg.py.in" "${CMAKE_BINARY_DIR}/test/lit.site.cfg.py")
add_lit_testsuite(check-ordinary "Testing" "${CMAKE_BINARY_DIR}/test" DEPENDS shout)
