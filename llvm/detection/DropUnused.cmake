# Runs at the end of the first project(). A language that is enabled later, perhaps with other flags, is detected as usual.
unset(CMAKE_PROJECT_INCLUDE)
foreach(_toyforge_language C CXX)
  if(NOT CMAKE_${_toyforge_language}_COMPILER_LOADED)
    file(REMOVE "${CMAKE_PLATFORM_INFO_DIR}/CMake${_toyforge_language}Compiler.cmake")
  endif()
endforeach()
