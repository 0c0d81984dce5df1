# Loads the toolchain's own HandleLLVMOptions.cmake, which passes backslashes to a macro as CMake before 4.4 expects them.
if(POLICY CMP0219)
  cmake_policy(SET CMP0219 OLD)
endif()
get_filename_component(_toyforge_options "${CMAKE_CURRENT_LIST_DIR}/original-options" REALPATH)
include("${_toyforge_options}")
