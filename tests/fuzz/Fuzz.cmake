# Adds the fuzz target to a generated chapter, through CMAKE_PROJECT_INCLUDE. `run` beside this file uses it.
add_compile_options(-gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined,fuzzer)

function(add_fuzzer)
  # All but the lowerings, which the target never reaches.
  get_target_property(sources obj.MLIRToyCompiler SOURCES)
  list(FILTER sources EXCLUDE REGEX "(Conversion|Target|Pipelines)/")
  set_property(TARGET obj.MLIRToyCompiler PROPERTY SOURCES ${sources})
  add_llvm_executable(fuzz "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FuzzFrontend.cpp" PARTIAL_SOURCES_INTENDED)
  target_link_libraries(fuzz PRIVATE MLIRToyCompiler)
endfunction()
cmake_language(DEFER CALL add_fuzzer)
