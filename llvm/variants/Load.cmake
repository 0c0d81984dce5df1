# Loaded with -C after all that the user has set, so that a project's own scripts for this variable stay.
set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES ${CMAKE_PROJECT_TOP_LEVEL_INCLUDES} "${CMAKE_CURRENT_LIST_DIR}/Variant.cmake"
  CACHE STRING "" FORCE)
