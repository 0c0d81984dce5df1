# Loaded with -C after all that the user has set. toyforge/project/llvm_paths/offers.py fills in the TOY_PATHS_* lists,
# whose entries are NAME=PATH, with a path within the overlay.
function(toyforge_offer_paths)
  # CMake warns of a variable that nothing has read.
  set(ignored "${TOY_PATHS_FOLDERS}${TOY_PATHS_INSISTS}${TOY_PATHS_OVERLAY}${TOY_PATHS_ROOT}${TOY_PATHS_WRAPPED}")

  set(watched "")
  foreach(entry IN LISTS TOY_PATHS_WATCHED)
    string(REGEX REPLACE "=.*" "" name "${entry}")
    if(NOT DEFINED CACHE{${name}})
      list(APPEND watched "${entry}")
    endif()
  endforeach()
  set(TOY_PATHS_WATCHED "${watched}" CACHE INTERNAL "")

  foreach(entry IN LISTS TOY_PATHS_OFFERED)
    string(REGEX MATCH "^([^=]+)=(.*)" entry "${entry}")
    set(name "${CMAKE_MATCH_1}")
    get_filename_component(path "${TOY_PATHS_OVERLAY}/${CMAKE_MATCH_2}" ABSOLUTE)
    if(EXISTS "${path}" AND NOT DEFINED CACHE{${name}})
      message(STATUS "toyforge sets ${name} to ${path}")
      set(${name} "${path}" CACHE PATH "Set by toyforge")
    endif()
  endforeach()

  if(watched OR TOY_PATHS_WRAPPED)
    set(includes ${CMAKE_PROJECT_TOP_LEVEL_INCLUDES} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RedirectPaths.cmake")
    set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES "${includes}" CACHE STRING "" FORCE)
  endif()
endfunction()

toyforge_offer_paths()
