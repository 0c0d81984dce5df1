# Loads the toolchain's own MLIRConfig.cmake, which turns off without a word each feature that it was built without.
set(_toyforge_wanted "")
foreach(_toyforge_feature MLIR_ENABLE_BINDINGS_PYTHON MLIR_ENABLE_EXECUTION_ENGINE)
  if(${_toyforge_feature})
    list(APPEND _toyforge_wanted ${_toyforge_feature})
  endif()
endforeach()

get_filename_component(_toyforge_config "${CMAKE_CURRENT_LIST_DIR}/original" REALPATH)
include("${_toyforge_config}")
# Some of MLIR's modules differ in the overlay.
set(MLIR_CMAKE_DIR "${CMAKE_CURRENT_LIST_DIR}")

if(COMMAND _toyforge_find_part)
  _toyforge_redirect_targets(mlir-tools bin/mlir-opt bin/mlir-runner bin/mlir-translate lib/libMLIR.so)
  foreach(_toyforge_library async_runtime c_runner_utils float16_utils runner_utils)
    _toyforge_redirect_targets(runtime-libraries lib/libmlir_${_toyforge_library}.so)
  endforeach()
  if(_toyforge_wanted MATCHES PYTHON)
    _toyforge_turn_on_bindings()
  endif()
endif()

foreach(_toyforge_feature IN LISTS _toyforge_wanted)
  if(NOT ${_toyforge_feature})
    message(WARNING "${_toyforge_feature} was asked for, but this MLIR was built without it, so it stays off. "
                    "Use --toolchain with an MLIR that has it, or see docs/parts.md.")
  endif()
endforeach()

# LLVM's build folder exports each of MLIR's tools as a target, and tests depend on those. An install exports only a few.
# This runs after all of the project's own code, which may have a target of the same name.
function(_toyforge_import_mlir_tools folder)
  file(GLOB tools RELATIVE "${folder}" "${folder}/mlir-*")
  foreach(tool IN LISTS tools)
    if(NOT TARGET ${tool} AND EXISTS "${folder}/${tool}")
      add_executable(${tool} IMPORTED GLOBAL)
      set_target_properties(${tool} PROPERTIES IMPORTED_LOCATION "${folder}/${tool}")
    endif()
  endforeach()
endfunction()
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19 AND NOT CMAKE_SCRIPT_MODE_FILE)
  get_filename_component(_toyforge_tools "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _toyforge_import_mlir_tools [[${_toyforge_tools}]])")
endif()
