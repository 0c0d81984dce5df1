# The first cache of a project that toyforge builds. Its own settings, and `cmake_args`, take precedence.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "For editors")
set(CMAKE_POLICY_VERSION_MINIMUM 3.5 CACHE STRING "CMake 4 would refuse a project that asks for less")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF CACHE BOOL "Scanning costs time, and LLVM has no C++ modules")

# Where there is a ccache, it starts the other for each compile that it cannot answer.
find_program(TOY_LAUNCHER NAMES ccache toyforge-compile REQUIRED)
set(CMAKE_C_COMPILER_LAUNCHER "${TOY_LAUNCHER}" CACHE STRING "")
set(CMAKE_CXX_COMPILER_LAUNCHER "${TOY_LAUNCHER}" CACHE STRING "")

find_program(TOY_LINK_LAUNCHER toyforge-link)
if(TOY_LINK_LAUNCHER)
  set(CMAKE_CXX_LINKER_LAUNCHER "${TOY_LINK_LAUNCHER}" CACHE STRING "")
endif()
