# The first cache of a project that toyforge builds. Its own settings, and `cmake_args`, take precedence.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "For editors")
set(CMAKE_POLICY_VERSION_MINIMUM 3.5 CACHE STRING "CMake 4 would refuse a project that asks for less")

# Without its scanner, CMake would refuse even C++20 that has no modules.
find_program(TOY_MODULE_SCANNER clang-scan-deps)
if(NOT TOY_MODULE_SCANNER)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF CACHE BOOL "This toolchain has no clang-scan-deps")
endif()

# CMake has given itself the preset's variables by now. toyforge learns them from the difference, and passes them on.
if(DEFINED ENV{TOY_ENVIRONMENT_IN})
  execute_process(COMMAND sh -c [[cat "/proc/$PPID/environ" > "$0/before" && env -0 > "$0/after"]] "$ENV{TOY_ENVIRONMENT_IN}")
endif()

# The entry must not take the place of one that the project sets itself.
file(READ "${CMAKE_SOURCE_DIR}/CMakeLists.txt" _toyforge_top)
if(DEFINED ENV{TOY_DETECTION} AND NOT _toyforge_top MATCHES "CMAKE_PROJECT_INCLUDE_BEFORE")
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${CMAKE_CURRENT_LIST_DIR}/detection/Recall.cmake" CACHE FILEPATH "")
endif()
unset(_toyforge_top)

find_program(TOY_LAUNCHER toyforge-compile REQUIRED)
set(CMAKE_C_COMPILER_LAUNCHER "${TOY_LAUNCHER}" CACHE STRING "")
set(CMAKE_CXX_COMPILER_LAUNCHER "${TOY_LAUNCHER}" CACHE STRING "")

find_program(TOY_LINK_LAUNCHER toyforge-link)
if(TOY_LINK_LAUNCHER)
  set(CMAKE_CXX_LINKER_LAUNCHER "${TOY_LINK_LAUNCHER}" CACHE STRING "")
endif()
