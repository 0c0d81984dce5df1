# The package `mlir` with all of MLIR's dialects and passes. It is built as any project's bindings are.
set(MLIR_ENABLE_BINDINGS_PYTHON ON)
set(MLIR_BINDINGS_PYTHON_NB_DOMAIN mlir)
use_mlir()
include(AddLLVM)
include(AddMLIR)
include(AddMLIRPython)
include(MLIRDetectPythonEnv)
mlir_configure_python_dev_packages()
add_compile_definitions(MLIR_PYTHON_PACKAGE_PREFIX=mlir.)

set(contents DECLARED_SOURCES MLIRPythonSources MLIRPythonExtension.RegisterEverything)
set(package "${CMAKE_CURRENT_BINARY_DIR}/mlir")
add_mlir_python_common_capi_library(MLIRPythonCAPI DECLARED_HEADERS MLIRPythonCAPI.HeaderSources
  INSTALL_COMPONENT package INSTALL_DESTINATION mlir/_mlir_libs OUTPUT_DIRECTORY "${package}/_mlir_libs" ${contents})
add_mlir_python_modules(package ROOT_PREFIX "${package}" INSTALL_PREFIX mlir COMMON_CAPI_LINK_LIBS MLIRPythonCAPI ${contents})

# These libraries lie one folder deeper than those of other parts.
list(TRANSFORM CMAKE_INSTALL_RPATH REPLACE "ORIGIN" "ORIGIN/.." OUTPUT_VARIABLE further_up)
get_directory_property(targets BUILDSYSTEM_TARGETS)
set_property(TARGET ${targets} APPEND PROPERTY INSTALL_RPATH ${further_up})
