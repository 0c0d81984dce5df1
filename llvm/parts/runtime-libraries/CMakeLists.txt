# The libraries that mlir-runner and the execution engine load with a program.
use_mlir()
set(engine "${SOURCE}/mlir/lib/ExecutionEngine")
file(GLOB sparse_tensors "${engine}/SparseTensor/*.cpp")

function(add_runtime name)
  add_part_library(${name} SHARED ${ARGN})
  set_target_properties(part_${name} PROPERTIES DEFINE_SYMBOL ${name}_EXPORTS)
endfunction()

add_runtime(mlir_float16_utils "${engine}/Float16bits.cpp")
add_runtime(mlir_runner_utils "${engine}/RunnerUtils.cpp")
add_runtime(mlir_c_runner_utils "${engine}/CRunnerUtils.cpp" "${engine}/SparseTensorRuntime.cpp" ${sparse_tensors})
foreach(name mlir_runner_utils mlir_c_runner_utils)
  # A program finds their functions through the library that it was given.
  target_link_libraries(part_${name} PRIVATE part_mlir_float16_utils $<TARGET_NAME_IF_EXISTS:mlir_apfloat_wrappers>)
  target_link_options(part_${name} PRIVATE LINKER:--no-as-needed)
endforeach()

# Its copy of LLVM's support library must not meet that of the program which loads it.
add_runtime(mlir_async_runtime "${engine}/AsyncRuntime.cpp")
set_target_properties(part_mlir_async_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(part_mlir_async_runtime PRIVATE ${support})
target_link_options(part_mlir_async_runtime PRIVATE LINKER:--exclude-libs,ALL)
