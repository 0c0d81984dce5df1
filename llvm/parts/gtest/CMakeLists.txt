# LLVM's own copy of GoogleTest, and the libraries behind llvm/Testing/.
set(unittest "${SOURCE}/third-party/unittest")
foreach(folder googlemock googletest)
  include_directories("${unittest}/${folder}" "${unittest}/${folder}/include")
  install(DIRECTORY "${unittest}/${folder}/include" DESTINATION .)
endforeach()
add_compile_definitions(GTEST_HAS_RTTI=0)

add_part_library(llvm_gtest STATIC "${unittest}/googlemock/src/gmock-all.cc" "${unittest}/googletest/src/gtest-all.cc")
add_part_library(llvm_gtest_main STATIC "${unittest}/UnitTestMain/TestMain.cpp")

foreach(folder Annotations Support)
  file(GLOB files "${SOURCE}/llvm/lib/Testing/${folder}/*.cpp")
  add_part_library(LLVMTesting${folder} STATIC ${files})
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(part_LLVMTesting${folder} PRIVATE -fno-rtti)
  endif()
endforeach()
