# A dialect of one operation, laid out as MLIR projects usually are. It knows nothing of toyforge.
cmake_minimum_required(VERSION 3.20)
project(tally LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
set(LLVM_LIBRARY_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/lib")
set(LLVM_RUNTIME_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/bin")
list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}" "${MLIR_CMAKE_DIR}")
include(AddLLVM)
include(AddMLIR)
include(HandleLLVMOptions)
include(TableGen)
include_directories(include "${PROJECT_BINARY_DIR}/include" ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

foreach(folder include/Tally lib tally-opt test)
  add_subdirectory(${folder})
endforeach()
