# MLIR's module, less the steps that compile a package. Each project compiles its own, under its own name.
include("${MLIR_CMAKE_DIR}/AddMLIRPython.cmake")

function(add_mlir_python_common_capi_library)
endfunction()

function(add_mlir_python_modules)
endfunction()
