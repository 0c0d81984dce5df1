# Loads the toolchain's own HandleLLVMOptions.cmake, which passes backslashes to a macro as CMake before 4.4 expects them.
if(POLICY CMP0219)
  cmake_policy(SET CMP0219 OLD)
endif()
get_filename_component(_toyforge_options "${CMAKE_CURRENT_LIST_DIR}/original-options" REALPATH)

set(_toyforge_note "")
if(DEFINED ENV{TOY_NOTES_IN} AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  # This file is also found through links.
  file(REAL_PATH "${CMAKE_CURRENT_LIST_FILE}" _toyforge_module)
  get_filename_component(_toyforge_folder "${_toyforge_module}" DIRECTORY)
  include("${_toyforge_folder}/ToyforgeChecks.cmake")
  _toyforge_recall_checks(_toyforge_note)
  get_cmake_property(_toyforge_earlier CACHE_VARIABLES)
endif()
include("${_toyforge_options}")
if(_toyforge_note)
  _toyforge_note_checks("${_toyforge_note}" "${_toyforge_earlier}")
endif()
