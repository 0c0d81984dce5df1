add_llvm_executable(tally-opt tally-opt.cpp)
target_link_libraries(tally-opt PRIVATE MLIRTally MLIROptLib)
