# What an MLIR with bindings installs for other projects: the sources, the generated modules, and their targets.
use_mlir()
include(TableGen)
include(AddLLVM)
include(AddMLIR)

set(MLIR_SOURCE_DIR "${SOURCE}/mlir")
list(GET MLIR_INCLUDE_DIRS 0 headers)
file(CREATE_LINK "${headers}" "${MLIR_SOURCE_DIR}/include" SYMBOLIC)
# In LLVM's own build these generate .td files, which an install has.
foreach(name LinalgOdsGen acc_common_td omp_common_td)
  if(NOT TARGET ${name})
    add_custom_target(${name})
  endif()
endforeach()

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/modules")
add_subdirectory("${MLIR_SOURCE_DIR}/python" python)
install(EXPORT MLIRTargets DESTINATION cmake FILE PythonTargets.cmake)
