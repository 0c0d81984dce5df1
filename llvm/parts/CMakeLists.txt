# Builds and installs one part of the SDK against a toolchain's overlay. PART names its folder here.
# SOURCE has the files of llvm-project that toyforge/toolchain/parts/source_files.py selects.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(toyforge-part LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Parts lie beside a link to their toolchain. A source toolchain has its C++ library among its tools.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../../toolchain/lib;$ORIGIN/../../toolchain/tools/lib")

find_package(LLVM REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}")
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
add_compile_options(-w)
if(LLVM_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()
if(LLVM_LINK_LLVM_DYLIB)
  set(support LLVM)
else()
  set(support LLVMSupport)
endif()

macro(use_mlir)
  find_package(MLIR REQUIRED CONFIG)
  list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}")
  include_directories(SYSTEM ${MLIR_INCLUDE_DIRS})
endmacro()

# The toolchain may export a target with the name of the file, so ours has another.
function(add_part_library name kind)
  add_library(part_${name} ${kind} ${ARGN})
  set_target_properties(part_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
  install(TARGETS part_${name} DESTINATION lib)
endfunction()

add_subdirectory("${PART}")
