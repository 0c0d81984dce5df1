# Loads the toolchain's own MLIRConfig.cmake, which turns off without a word each feature that it was built without.
set(_toyforge_wanted "")
foreach(_toyforge_feature MLIR_ENABLE_BINDINGS_PYTHON MLIR_ENABLE_EXECUTION_ENGINE)
  if(${_toyforge_feature})
    list(APPEND _toyforge_wanted ${_toyforge_feature})
  endif()
endforeach()

get_filename_component(_toyforge_config "${CMAKE_CURRENT_LIST_DIR}/original" REALPATH)
include("${_toyforge_config}")

foreach(_toyforge_feature IN LISTS _toyforge_wanted)
  if(NOT ${_toyforge_feature})
    message(WARNING "${_toyforge_feature} was asked for, but this MLIR was built without it, so it stays off. "
                    "Use --toolchain with an MLIR that has it.")
  endif()
endforeach()
