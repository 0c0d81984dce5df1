# Loads the toolchain's own LLVMConfig.cmake, and then points projects at the overlay, where all that they expect is.
get_filename_component(_toyforge_overlay "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
get_filename_component(_toyforge_config "${CMAKE_CURRENT_LIST_DIR}/original" REALPATH)
include("${_toyforge_config}")

set(LLVM_BINARY_DIR "${_toyforge_overlay}")
set(LLVM_CMAKE_DIR "${_toyforge_overlay}/lib/cmake/llvm")
# Conda's LLVMConfig.cmake has put its own folder on the module path, where it would hide the overlay's modules.
get_filename_component(_toyforge_modules "${_toyforge_config}" DIRECTORY)
string(REPLACE "${_toyforge_modules}" "${LLVM_CMAKE_DIR}" CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}")
set(LLVM_TOOLS_BINARY_DIR "${_toyforge_overlay}/bin")
set(LLVM_LIBRARY_DIR "${_toyforge_overlay}/lib")
set(LLVM_LIBRARY_DIRS "${LLVM_LIBRARY_DIR}")
set(LLVM_DEFAULT_EXTERNAL_LIT "${LLVM_TOOLS_BINARY_DIR}/llvm-lit")
set(LLVM_EXTERNAL_LIT "${LLVM_DEFAULT_EXTERNAL_LIT}" CACHE STRING "The program that runs lit tests")

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19 AND NOT CMAKE_SCRIPT_MODE_FILE)
  include("${LLVM_CMAKE_DIR}/ToyforgeParts.cmake")
  _toyforge_offer_gtest()
endif()

# LLVM's own commands lack VERBATIM, so the shell would misread a folder such as "dialect (1)". Elsewhere it is left out,
# since a project may rely on the shell to take the quotes off an argument.
if("${CMAKE_SOURCE_DIR}${CMAKE_BINARY_DIR}${_toyforge_overlay}${LLVM_INSTALL_PREFIX}" MATCHES "[()&'#]")
  set(_toyforge_quoting VERBATIM)
endif()

# A project may link LLVM's archives beside a library that needs the shared libLLVM. If the linker meets an archive first,
# the program has LLVM twice, and stops with "registered more than once". A link option comes before all libraries.
if(LLVM_LINK_LLVM_DYLIB AND TARGET LLVM)
  set_property(TARGET LLVM PROPERTY INTERFACE_LINK_OPTIONS "$<TARGET_FILE:LLVM>")
endif()

# LLVM's libraries name these in their link lines. To link one, its headers are not needed.
foreach(_toyforge_pair "ZLIB::ZLIB;libz.so" "LibXml2::LibXml2;libxml2.so")
  list(GET _toyforge_pair 0 _toyforge_target)
  list(GET _toyforge_pair 1 _toyforge_file)
  if(NOT TARGET ${_toyforge_target} AND EXISTS "${LLVM_LIBRARY_DIR}/${_toyforge_file}")
    add_library(${_toyforge_target} UNKNOWN IMPORTED)
    set_property(TARGET ${_toyforge_target} PROPERTY IMPORTED_LOCATION "${LLVM_LIBRARY_DIR}/${_toyforge_file}")
  endif()
endforeach()

# Conda's clang finds LLVM's headers by itself, but an editor only knows what is on the command line.
if(NOT LLVM_INSTALL_PREFIX STREQUAL "/usr")
  foreach(_toyforge_language C CXX)
    list(REMOVE_ITEM CMAKE_${_toyforge_language}_IMPLICIT_INCLUDE_DIRECTORIES ${LLVM_INCLUDE_DIRS})
  endforeach()
endif()
