# Runs at the start of the first project(). If nothing is set otherwise than when the compilers were detected, it puts the
# results where a second run of CMake in one tree would find them.
unset(CMAKE_PROJECT_INCLUDE_BEFORE CACHE)

# Hashes all that the detection depends on: CMake's variables but for a few harmless ones, and the tools' environment.
function(_toyforge_hash_state result)
  set(harmless
    "(CURRENT_)?(SOURCE|BINARY)_DIR" "(CURRENT|PARENT)_LIST_.*" "CURRENT_FUNCTION.*" "MATCH_.*" HOME_DIRECTORY
    FIND_PACKAGE_REDIRECTS_DIR MINIMUM_REQUIRED_VERSION "(WARN|ERROR)_DEPRECATED" BUILD_TYPE "(C|CXX)_STANDARD(_REQUIRED)?")
  list(JOIN harmless "|" harmless)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^_?CMAKE_")
  list(FILTER names EXCLUDE REGEX "^CMAKE_(${harmless})$")
  # That script only changes the project's own paths to LLVM.
  get_filename_component(redirection "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../RedirectPaths.cmake" ABSOLUTE)
  if("${CMAKE_PROJECT_TOP_LEVEL_INCLUDES}" STREQUAL "${redirection}")
    list(REMOVE_ITEM names CMAKE_PROJECT_TOP_LEVEL_INCLUDES)
  endif()
  execute_process(COMMAND sh -c [[env | grep -E '^(CC|CXX|(CCC_|CLANG|CMAKE_|LD)\w*|\w*(FLAGS|PATH))=' | sort]]
                  OUTPUT_VARIABLE state)
  foreach(name IN LISTS names)
    string(APPEND state "\n${name}=${${name}}")
  endforeach()
  string(SHA256 state "${state}")
  set(${result} ${state} PARENT_SCOPE)
endfunction()

function(_toyforge_recall_detection)
  _toyforge_hash_state(state)
  set_property(GLOBAL PROPERTY TOYFORGE_STATE ${state})
  if(EXISTS "$ENV{TOY_DETECTION}/${state}")
    file(COPY "$ENV{TOY_DETECTION}/${state}/" DESTINATION "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}")
    set(CMAKE_PLATFORM_INFO_INITIALIZED 1 CACHE INTERNAL "Platform information initialized")
    set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DropUnused.cmake" PARENT_SCOPE)
  endif()
endfunction()

_toyforge_recall_detection()
