# Defines ToyAllOfMLIR, which links every dialect and pass of MLIR into toy-opt, if the toolchain has them.
option(TOY_WITH_ALL_OF_MLIR "Give toy-opt all of MLIR's dialects and passes" ON)

if(LLVM_VERSION_MAJOR GREATER_EQUAL 22)
  set(registries MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses)
else()
  set(registries MLIRCAPIRegisterEverything)
endif()

set(TOY_HAS_ALL_OF_MLIR ${TOY_WITH_ALL_OF_MLIR})
foreach(library IN LISTS registries)
  if(TOY_HAS_ALL_OF_MLIR AND NOT TARGET ${library})
    message(STATUS "toy-opt gets only MLIR's general passes, because this toolchain has no ${library}")
    set(TOY_HAS_ALL_OF_MLIR OFF)
  endif()
endforeach()

add_compile_definitions(TOY_HAS_ALL_OF_MLIR=$<BOOL:${TOY_HAS_ALL_OF_MLIR}>)
add_library(ToyAllOfMLIR INTERFACE)
if(TOY_HAS_ALL_OF_MLIR)
  target_link_libraries(ToyAllOfMLIR INTERFACE ${registries})
endif()
