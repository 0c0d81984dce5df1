# Adds the fuzz target to a generated chapter, through CMAKE_PROJECT_INCLUDE. `run` beside this file uses it.
add_compile_options(-gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined,fuzzer)

function(add_fuzzer)
  toy_objects(fuzz-main PRECOMPILED IR ${common} SOURCES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FuzzFrontend.cpp")
  # All but the lowerings, which the target never reaches.
  foreach(library WithSupport WithIR)
    get_target_property(sources ${library} SOURCES)
    list(FILTER sources EXCLUDE REGEX "/Lowering/")
    set_property(TARGET ${library} PROPERTY SOURCES ${sources})
  endforeach()
  toy_program(fuzz OBJECTS fuzz-main WithSupport WithIR LIBRARIES ${libraries})
endfunction()
cmake_language(DEFER CALL add_fuzzer)
