# libMLIR and the programs on top of it, linked from a release's archives. This needs none of LLVM's source.
use_mlir()

# These are no part of libMLIR in LLVM's own build either.
get_property(libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
list(FILTER libraries INCLUDE REGEX "^MLIR.")
list(FILTER libraries EXCLUDE REGEX
  "^MLIR(CAPI.*|PDLL.*|ExecutionEngine(Shared)?|JitRunner|MlirOptMain|SparseTensor(Enums|Runtime)|TableGen|TblgenLib)$")
list(TRANSFORM libraries REPLACE "(.+)" "$<TARGET_FILE:\\1>")

# CMake wants a source for every target.
file(TOUCH "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp")
add_part_library(MLIR SHARED "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp")
target_link_libraries(part_MLIR PRIVATE -Wl,--whole-archive ${libraries} -Wl,--no-whole-archive,--no-undefined PUBLIC LLVM -pthread)

function(add_program name source)
  add_executable(part_${name} "${source}")
  # The archives' own targets would link a second copy of what libMLIR has.
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
  target_link_libraries(part_${name} PRIVATE ${archives} part_MLIR)
  set_target_properties(part_${name} PROPERTIES OUTPUT_NAME ${name} ENABLE_EXPORTS ON)
  install(TARGETS part_${name} DESTINATION bin)
endfunction()

add_program(mlir-opt "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp" MLIRMlirOptMain)
add_program(mlir-runner Runner.cpp MLIRJitRunner MLIRExecutionEngine)
add_program(mlir-translate Translate.cpp)
