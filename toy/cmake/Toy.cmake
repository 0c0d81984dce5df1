# Finds MLIR, and defines the few functions that the targets are written with.

find_package(MLIR REQUIRED CONFIG)
message(STATUS "Using LLVM/MLIR ${LLVM_PACKAGE_VERSION} in ${MLIR_INSTALL_PREFIX}")
if(LLVM_VERSION_MAJOR LESS 20)
  message(FATAL_ERROR "MLIR ${LLVM_PACKAGE_VERSION} is too old: this builds with MLIR 20 to 22.")
endif()
# Only the toolchain's own: one of another version writes code that does not compile.
set(TOY_TABLEGEN "${MLIR_INSTALL_PREFIX}/bin/mlir-tblgen")
if(NOT EXISTS "${TOY_TABLEGEN}")
  message(FATAL_ERROR "${TOY_TABLEGEN} is missing. On Debian it is in mlir-${LLVM_VERSION_MAJOR}-tools.")
endif()

# Some packages tie this one library to the shared libMLIR, whose loading would double a small program's run time.
if(TARGET MLIRExecutionEngine)
  get_target_property(links MLIRExecutionEngine INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM links REPLACE "^MLIR$" "MLIRExecutionEngineUtils;MLIRTargetLLVMIRExport")
  set_property(TARGET MLIRExecutionEngine PROPERTY INTERFACE_LINK_LIBRARIES ${links})
endif()

option(TOY_PRECOMPILE "Precompile MLIR's headers, with clang" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

# Conda's clang finds these by itself, but clangd only knows what is on the command line.
if(NOT MLIR_INSTALL_PREFIX STREQUAL /usr)
  list(REMOVE_ITEM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
endif()
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# LLVM's headers are compiled the way its libraries were, except that our code always has assertions.
add_compile_options(-Wall -Wextra -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti> -UNDEBUG)
# MLIR 22 would have Op::create(builder, ...) for builder.create<Op>(...), but MLIR 20 lacks that.
add_compile_options($<$<VERSION_GREATER_EQUAL:${LLVM_VERSION_MAJOR},22>:-Wno-deprecated-declarations>)
add_link_options(-Wl,--gc-sections)
include("${CMAKE_CURRENT_LIST_DIR}/AllOfMLIR.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Embed.cmake")

# toy_relative_path(VARIABLE FILE)
# Names FILE from the build folder. Generated text that does so is the same in every clone, so ccache can share it.
function(toy_relative_path variable file)
  file(REAL_PATH "${CMAKE_BINARY_DIR}" from)
  file(REAL_PATH "${file}" to)
  file(RELATIVE_PATH relative "${from}" "${to}")
  set(${variable} "${relative}" PARENT_SCOPE)
endfunction()

# toy_tablegen(OUTPUT FLAG SOURCE [INCLUDES folder...] [FLAGS flag...] [ORIGINAL_OF copy original])
# Writes OUTPUT from the .td file SOURCE. Messages about the folder `copy` name the folder `original`.
function(toy_tablegen output flag source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "INCLUDES;FLAGS;ORIGINAL_OF")
  set(includes ${arg_INCLUDES} ${MLIR_INCLUDE_DIRS})
  list(TRANSFORM includes PREPEND -I)
  toy_relative_path(name "${source}")
  separate_arguments(flag)
  set(command "${TOY_TABLEGEN}" ${flag} "${name}" ${includes} ${arg_FLAGS}
    --write-if-changed -o "${output}" -d "${output}.d")
  add_custom_command(OUTPUT "${output}" DEPFILE "${output}.d"
    COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DORIGINAL_OF=${arg_ORIGINAL_OF}" "-DOUTPUT=${output}"
            "-DNAME=${name}" "-DSOURCE=${source}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunTableGen.cmake"
    DEPENDS "${source}" "${TOY_TABLEGEN}" VERBATIM)
endfunction()

# toy_objects(NAME SOURCES file... [PRECOMPILED name] [GENERATED file...] [INCLUDES folder...] [SYSTEM folder...]
#             [FLAGS flag...])
function(toy_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRECOMPILED" "SOURCES;GENERATED;INCLUDES;SYSTEM;FLAGS")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES} ${arg_GENERATED})
  target_include_directories(${name} PRIVATE ${arg_INCLUDES})
  target_compile_options(${name} PRIVATE ${arg_FLAGS})
  # Generated code has unused parameters, and is not ours to tidy.
  target_include_directories(${name} SYSTEM PRIVATE ${arg_SYSTEM})
  if(TARGET precompiled-${arg_PRECOMPILED})
    get_target_property(header precompiled-${arg_PRECOMPILED} TOY_OUTPUT)
    target_compile_options(${name} PRIVATE -include-pch "${header}")
    set_property(SOURCE ${arg_SOURCES} APPEND PROPERTY OBJECT_DEPENDS "${header}")
  endif()
endfunction()

# toy_join(FILE source...)
# Writes FILE, which includes the sources. CMake's own unity files hold absolute paths, so no other clone could share them.
function(toy_join file)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include <\\1>\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT "${file}" CONTENT "@text@" @ONLY)
endfunction()

# toy_precompile(NAME HEADER [PRECOMPILED parent])
# CMake's own precompiled headers cannot build on one another, so each would parse the same headers again.
function(toy_precompile name header)
  if(NOT TOY_PRECOMPILE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_GENERATOR STREQUAL Ninja)
    return()
  endif()
  set(source "${CMAKE_BINARY_DIR}/${name}.cpp")
  # Through a link, the result names no file outside the build folder, and so serves every clone.
  file(CREATE_LINK "${header}" "${CMAKE_BINARY_DIR}/${name}.h" SYMBOLIC)
  set(text "#include \"${name}.h\"\n")
  set(chain ${ARGN})
  # Clang 20 loses some of libstdc++'s macros along a chain, so there each header is parsed on its own.
  if(chain AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 21)
    string(PREPEND text "#include \"${ARGV3}.cpp\"\n")
    set(chain "")
  endif()
  file(CONFIGURE OUTPUT "${source}" CONTENT "@text@" @ONLY)
  # The "object file" of this library is the precompiled header.
  toy_objects(precompiled-${name} SOURCES "${source}" ${chain})
  # -fdelayed-template-parsing would be faster, but changes name lookup, and crashes clang along a chain.
  # Clang shows no warnings for a library's headers, and would still spend time on those of -Wall.
  target_compile_options(precompiled-${name} PRIVATE -Wno-all -Wno-extra
    -xc++-header -fpch-instantiate-templates "SHELL:-Xclang -fno-pch-timestamp")
  set_target_properties(precompiled-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    TOY_OUTPUT "${CMAKE_BINARY_DIR}/CMakeFiles/precompiled-${name}.dir/${name}.cpp.o")
endfunction()

# toy_program(NAME OBJECTS name... [LIBRARIES library...])
function(toy_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OBJECTS;LIBRARIES")
  list(TRANSFORM arg_OBJECTS REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
  add_executable(${name} EXCLUDE_FROM_ALL ${arg_OBJECTS})
  # Where MLIR uses the shared libLLVM, a static copy beside it would register every option twice.
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} $<IF:$<BOOL:${LLVM_LINK_LLVM_DYLIB}>,LLVM,LLVMSupport>)
endfunction()
