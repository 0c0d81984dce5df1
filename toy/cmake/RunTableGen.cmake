# Runs mlir-tblgen for toy_tablegen, and mends its messages and its list of dependencies.
get_filename_component(folder "${OUTPUT}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status ERROR_VARIABLE messages)
if(ORIGINAL_OF)
  string(REPLACE ${ORIGINAL_OF} messages "${messages}")
endif()
if(messages)
  message(NOTICE "${messages}")
endif()
if(status)
  message(FATAL_ERROR "mlir-tblgen failed")
endif()

# mlir-tblgen does not escape the spaces in paths. Each path that it lists is absolute.
file(READ "${OUTPUT}.d" dependencies)
string(REPLACE " " "\\ " dependencies "${dependencies}")
string(REPLACE "\\ /" " /" dependencies "${dependencies}")
file(WRITE "${OUTPUT}.d" "${dependencies}")
