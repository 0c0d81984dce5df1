# A toolchain file: clang and lld where there are any, the system's compiler and linker otherwise.
# CMAKE_PREFIX_PATH is searched before PATH, and no CC, CXX or *FLAGS variable has a say.
find_program(CMAKE_C_COMPILER NAMES clang cc PATH_SUFFIXES tools/bin REQUIRED)
find_program(CMAKE_CXX_COMPILER NAMES clang++ c++ PATH_SUFFIXES tools/bin REQUIRED)
find_program(TOY_LLD ld.lld PATH_SUFFIXES tools/bin)
if(TOY_LLD)
  set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
endif()
foreach(variable CFLAGS CXXFLAGS LDFLAGS)
  unset(ENV{${variable}})
endforeach()
