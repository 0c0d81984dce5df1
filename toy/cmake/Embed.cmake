# toy_embed(OUTPUT SOURCE)
# Has the build write OUTPUT, which holds the text of SOURCE as a C++ string literal.
function(toy_embed output source)
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DSOURCE=${source}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
endfunction()

# That command runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${SOURCE}" text)
  file(WRITE "${OUTPUT}" "R\"embedded(${text})embedded\"\n")
endif()
