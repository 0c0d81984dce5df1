# Builds all seven compilers from toy/. The generator says what to compile; this file says how.
cmake_minimum_required(VERSION 3.25)
# CMake splits a path at `;`, and project() would then delete the folder that the first half names.
if("${CMAKE_SOURCE_DIR}${CMAKE_BINARY_DIR}" MATCHES ";")
  message(FATAL_ERROR "The path has a `;`, so CMake cannot work in ${CMAKE_BINARY_DIR}. Move or rename the folder.")
endif()
if(NOT TOY_PYTHON)
  message(FATAL_ERROR "No toolchain is set up. Run `eval \"$(./inv env)\"`, then `cmake --preset ninja-clang-lld-linux`.")
endif()
project(toyforge LANGUAGES CXX)
# Other installs of LLVM look for libedit or libffi with a C compiler. Ours do not, which saves testing one.
find_file(TOY_MANIFEST toyforge-toolchain.json PATHS ENV CMAKE_PREFIX_PATH NO_DEFAULT_PATH)
if(NOT TOY_MANIFEST)
  enable_language(C)
endif()

# This tree is build/trees/NAME: each toolchain, and the host and the container, have one of their own.
cmake_path(SET TOY_BUILD NORMALIZE "${CMAKE_BINARY_DIR}/../..")
set(TOY_SOURCE "${CMAKE_SOURCE_DIR}/toy")
set(TOY_GENERATED "${CMAKE_BINARY_DIR}/generated")

# A precompiled header holds this machine's paths, so other machines can neither compile with it nor reuse it.
if(TOY_SHARED_COMPILES)
  set(TOY_PRECOMPILE OFF)
endif()
# The linker's list of inputs would keep a chapter waiting for objects that it no longer shares.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
include(toy/cmake/Toy.cmake)

# ccache knows the files that a compile has read. A new header may hide one of those, so it hashes their names too.
file(GLOB_RECURSE headers RELATIVE "${TOY_SOURCE}" "${TOY_SOURCE}/*")
list(FILTER headers EXCLUDE REGEX "^test/|\\.cpp$|~$|(^|/)\\.")
file(WRITE "${CMAKE_BINARY_DIR}/header-names.txt" "${headers}")
# With precompiled headers it cannot see __DATE__ or __TIME__, which no reproducible program has anyway.
add_compile_options(-Werror=date-time)

find_program(TOY_CCACHE ccache PATH_SUFFIXES tools/bin)
if(TOY_CCACHE AND TOY_SHARED_COMPILES)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_EXTRAFILES=header-names.txt "${TOY_CCACHE}")
elseif(TOY_CCACHE)
  set(variables CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_EXTRAFILES=header-names.txt)
  # Clones share objects: ccache makes paths relative, and a precompiled header names its own files through $PWD.
  # Ninja would misread /proc/self/cwd/.., which a toolchain inside the clone leads to.
  cmake_path(SET clone NORMALIZE "${TOY_BUILD}/..")
  cmake_path(IS_PREFIX clone "${MLIR_INSTALL_PREFIX}" holds_toolchain)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Debug AND NOT holds_toolchain)
    string(REPLACE "$" "$$" clone "${clone}")
    list(APPEND variables "CCACHE_BASEDIR=${clone}" CCACHE_ABSSTDERR=1 PWD=/proc/self/cwd)
  endif()
  set(CMAKE_CXX_COMPILER_LAUNCHER env ${variables} "${TOY_CCACHE}")
endif()
# Clang and lld allocate many small blocks. They run faster if malloc grows in steps of huge pages, and keeps freed blocks.
set(CMAKE_CXX_LINKER_LAUNCHER
  env GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=1000)
list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_CXX_LINKER_LAUNCHER})

# The binaries hold no path of this machine: they reach their libraries through two links beside them.
cmake_path(SET compiler_prefix NORMALIZE "${CMAKE_CXX_COMPILER}/../..")
file(CREATE_LINK "${MLIR_INSTALL_PREFIX}" "${CMAKE_BINARY_DIR}/toolchain" SYMBOLIC)
file(CREATE_LINK "${compiler_prefix}" "${CMAKE_BINARY_DIR}/compiler" SYMBOLIC)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../toolchain/lib" "$ORIGIN/../compiler/lib")
# Conda's clang reads a configuration file that would add its own absolute rpath.
file(GLOB conda_sysroot "${compiler_prefix}/*-conda-linux-gnu/sysroot")
if(conda_sysroot)
  add_link_options(--no-default-config "--sysroot=${conda_sysroot}" "-L${compiler_prefix}/lib")
endif()
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  # ccache may name a file from the build folder, so both spellings must give the same text.
  toy_relative_path(relative_toy "${TOY_SOURCE}")
  add_compile_options("-ffile-prefix-map=${CMAKE_BINARY_DIR}/=" "-ffile-prefix-map=${MLIR_INSTALL_PREFIX}=llvm"
                      "-ffile-prefix-map=${TOY_SOURCE}=toy" "-ffile-prefix-map=${relative_toy}=toy")
endif()

# In an installed toyforge, this file is inside the package and not beside it.
set(python_root "${CMAKE_SOURCE_DIR}")
if(NOT EXISTS "${python_root}/toyforge")
  cmake_path(SET python_root NORMALIZE "${CMAKE_SOURCE_DIR}/../..")
endif()

# The generator runs now, and again whenever ninja sees one of its inputs change. Ninja brings the files that
# CMake read up to date before all else, and CMake itself only reruns if the list of targets has changed.
set(generate "${CMAKE_COMMAND}" -E env "PYTHONPATH=${python_root}" -- "${TOY_PYTHON}" -P -m toyforge.tutorial.generator
  "${TOY_SOURCE}" "${TOY_BUILD}/src" "${TOY_GENERATED}")
execute_process(COMMAND ${generate} --targets RESULT_VARIABLE status)
if(status)
  message(FATAL_ERROR "The generator failed.")
endif()
add_custom_command(OUTPUT "${TOY_GENERATED}/targets.cmake" DEPFILE "${TOY_GENERATED}/inputs.d"
  COMMAND ${generate} --targets COMMENT "Generating the targets" VERBATIM)
# Nothing is compiled from the readable chapters, so they are written beside the compiles.
add_custom_command(OUTPUT "${TOY_GENERATED}/readable.stamp" DEPFILE "${TOY_GENERATED}/readable.d"
  COMMAND ${generate} --readable COMMENT "Generating the chapters" VERBATIM)
add_custom_target(generate DEPENDS "${TOY_GENERATED}/targets.cmake" "${TOY_GENERATED}/readable.stamp")

# toy_link(TARGET FILE PLACE [ALL]): building TARGET points build/PLACE at this tree's FILE, unless PLACE is the user's.
function(toy_link target file place)
  cmake_path(GET place PARENT_PATH folder)
  file(RELATIVE_PATH relative "${TOY_BUILD}/${folder}" "${CMAKE_BINARY_DIR}/${file}")
  # Only a link of ours leads straight into trees/.
  set(is_free [[! ls -d "$0" > /dev/null 2>&1 || readlink "$0" | grep -Eq '^(\.\./)?trees/']])
  add_custom_target(${target} ${ARGN} WORKING_DIRECTORY "${TOY_BUILD}" COMMENT "Publishing ${place}" VERBATIM
    COMMAND mkdir -p "./${folder}"
    COMMAND sh -c "! ( ${is_free} ) || ln -sfn \"$1\" \"$0\"" "${place}" "${relative}")
endfunction()

# clangd and the TableGen language server look for their flags in build/.
function(toy_describe_records)
  set(text "")
  foreach(name IN LISTS ARGN)
    string(APPEND text "--- !FileInfo:\n  filepath: \"${TOY_SOURCE}/${name}\"\n"
                       "  includes: \"${TOY_SOURCE}/include;${MLIR_INSTALL_PREFIX}/include\"\n")
  endforeach()
  file(WRITE "${CMAKE_BINARY_DIR}/tablegen_compile_commands.yml" "${text}")
endfunction()
toy_link(clangd-flags compile_commands.json compile_commands.json)
toy_link(tablegen-flags tablegen_compile_commands.yml tablegen_compile_commands.yml)

function(toy_publish target program place)
  toy_link(${target} bin/${program} ${place} ${ARGN})
  # The manifest describes the programs that toyforge built last, and must not outlive them.
  add_custom_command(TARGET ${program} PRE_LINK COMMAND rm -f "${CMAKE_BINARY_DIR}/manifest.json" VERBATIM)
  add_dependencies(${target} ${program} generate clangd-flags tablegen-flags)
endfunction()

# toy_lit_suite(FOLDER COMPILER OPT feature...): lets lit run toy/test with these programs, under the names that it uses.
function(toy_lit_suite folder compiler opt)
  set(TOY_FEATURES ${ARGN})
  set(LLVM_RUNTIME_OUTPUT_INTDIR "${CMAKE_BINARY_DIR}/${folder}/bin")
  set(LLVM_TOOLS_DIR "${LLVM_TOOLS_BINARY_DIR}")
  set(TOY_TEST_OUTPUT "${CMAKE_BINARY_DIR}/${folder}")
  set(TOY_TESTS "${TOY_SOURCE}/test")
  configure_file("${TOY_TESTS}/lit.site.cfg.py.in" ${folder}/lit.site.cfg.py @ONLY)
  file(MAKE_DIRECTORY "${LLVM_RUNTIME_OUTPUT_INTDIR}")
  file(CREATE_LINK ../../bin/${compiler} "${LLVM_RUNTIME_OUTPUT_INTDIR}/toyc" SYMBOLIC)
  file(CREATE_LINK ../../bin/${opt} "${LLVM_RUNTIME_OUTPUT_INTDIR}/toy-opt" SYMBOLIC)
endfunction()

# toy_refuse(TARGET): building TARGET says that the toolchain cannot.
function(toy_refuse target)
  add_custom_target(${target} VERBATIM
    COMMAND echo "error: ${target} needs all of MLIR's libraries, and this toolchain lacks some."
                 "Use `--toolchain prebuilt`, or make one with `llvm-build --full`."
    COMMAND false)
endfunction()

# How `toyforge compile` calls the C compiler, a word to a line. Its programs need nothing of the toolchain.
set(c_compiler "${CMAKE_CXX_COMPILER}" --driver-mode=gcc -fuse-ld=lld -static-libgcc)
if(conda_sysroot)
  list(APPEND c_compiler --no-default-config "--sysroot=${conda_sysroot}")
endif()
list(JOIN c_compiler "\n" c_compiler)
file(WRITE "${CMAKE_BINARY_DIR}/c-compiler.txt" "${c_compiler}")

include("${TOY_GENERATED}/targets.cmake")
