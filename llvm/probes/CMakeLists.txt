# The programs of `toolchain-verify`. Each is built on its own, so that one failure hides no other result.
cmake_minimum_required(VERSION 3.25)
project(probes LANGUAGES C CXX)
find_package(LLVM REQUIRED CONFIG PATHS "${PROBED_PREFIX}" NO_DEFAULT_PATH)
find_package(MLIR QUIET CONFIG PATHS "${PROBED_PREFIX}" NO_DEFAULT_PATH)

set(CMAKE_CXX_STANDARD 17)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti> -Werror=implicit-function-declaration
  $<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>)

# A toolchain that was built for one project may lack a probe's libraries, and must still pass the other probes.
function(probe name source)
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      return()
    endif()
  endforeach()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

if(NOT MLIR_DIR)
  probe(sdk sdk.cpp LLVMCore)
  target_compile_definitions(sdk PRIVATE LLVM_ALONE)
  return()
endif()

probe(sdk sdk.cpp MLIRIR)
foreach(standard 17 20 23)
  probe(cxx${standard} standards.cpp MLIRIR)
  set_target_properties(cxx${standard} PROPERTIES CXX_STANDARD ${standard} CXX_SCAN_FOR_MODULES OFF)
endforeach()
probe(bytecode bytecode.c MLIRCAPIIR)
probe(walk walk.c MLIRCAPIIR)
probe(execute execute.cpp MLIRArithToLLVM MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM MLIRExecutionEngine
  MLIRFuncToLLVM MLIRLLVMToLLVMIRTranslation MLIRMemRefToLLVM MLIRParser)
