# Keeps a project's own folders out of its binaries, as a packager would. `reproduce` adds it to both of its builds.
include_guard(GLOBAL)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
foreach(option "-ffile-prefix-map=${TOY_PROJECT_ROOT}=." "-ffile-prefix-map=${CMAKE_BINARY_DIR}=build")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${option}>")
endforeach()
