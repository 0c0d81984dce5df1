# Adds precompiled headers to LLVM's build from outside its tree, through CMAKE_PROJECT_INCLUDE.
include_guard(GLOBAL)

# The first pattern that matches a library's folder chooses its header.
# With assertions, a header adds its inline dump() methods to every object, and these call LLVM's and MLIR's libraries.
# So a target must link the libraries of its header. MLIR's runtime libraries link neither.
set_property(GLOBAL PROPERTY TOYFORGE_HEADER_BY_FOLDER
  "^mlir/lib/ExecutionEngine" none
  "^mlir/lib/(Dialect/LLVMIR|Target/LLVM|Conversion/(LLVMCommon|.*ToLLVM))" LLVMDialect
  "^mlir/lib/(Dialect|Target|Conversion)/[A-Za-z]*SPIRV" SPIRV
  "^mlir/lib/(Dialect/(Linalg/(Transform|Utils)|SparseTensor/Transforms)|Conversion/.*Linalg)" Linalg
  "^mlir/lib/(Dialect|Conversion)" Dialects
  "^mlir/(tools|lib/(TableGen|Support|Tools/(PDLL|lsp-server-support|mlir-tblgen|tblgen-lsp-server)))" Support
  "^mlir/lib" MLIR
  "^llvm/lib/Target/AMDGPU$" AMDGPUCodeGen
  "^llvm/lib/(CodeGen($|/)|Target/[^/]+$)" CodeGen
  "^llvm/lib/(Analysis|Transforms|Passes|Frontend|LTO)" Analysis
  "^llvm/lib/ExecutionEngine" JIT
  "^llvm/lib/(IR|AsmParser|Bitcode|Linker|ProfileData|SandboxIR|CGData|Target$)" IR
  "^llvm/tools/(bugpoint|lli|llvm-exegesis|llvm-reduce|opt)" IR
  "^llvm/tools" Object
  "^llvm/lib/(MC|Object|ObjCopy|DebugInfo|DWARF|TextAPI|Target/)" Object
  "^llvm/(utils/TableGen|lib/(Support|TableGen|TargetParser|BinaryFormat|Remarks|Option))" Support)

# The targets that generate what a header includes.
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_Support "")
foreach(header Object IR Analysis CodeGen JIT)
  set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_${header} intrinsics_gen vt_gen analysis_gen)
endforeach()
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_AMDGPUCodeGen intrinsics_gen vt_gen analysis_gen AMDGPUCommonTableGen)
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_MLIR mlir-generic-headers)
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_Dialects mlir-headers MLIRFuncOpsIncGen)
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_Linalg mlir-headers MLIRFuncOpsIncGen MLIRVectorTransformsIncGen)
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_SPIRV mlir-headers MLIRSPIRVImageInterfacesIncGen)
set_property(GLOBAL PROPERTY TOYFORGE_NEEDS_LLVMDialect
  mlir-headers intrinsics_gen MLIRLLVMOpsIncGen MLIRLLVMTypesIncGen MLIRLLVMInterfacesIncGen)

# Makes the target that precompiles `header` into `output`, with the flags of `model`, the first target to use it.
function(toyforge_precompile header output model)
  set(target precompiled.${header})
  set(source "${CMAKE_BINARY_DIR}/precompiled/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/headers/For${header}.h\"\n")
  # The "object file" of this library is the precompiled header.
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${source}")
  target_compile_options(${target} PRIVATE -fno-exceptions -fpch-instantiate-templates -xc++-header)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${model},INCLUDE_DIRECTORIES>)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
    /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompile.sh" "${output}")
  get_property(needs GLOBAL PROPERTY TOYFORGE_NEEDS_${header})
  foreach(need IN LISTS needs)
    if(TARGET ${need})
      add_dependencies(${target} ${need})
    endif()
  endforeach()
endfunction()

function(toyforge_accelerate folder)
  get_filename_component(project "${CMAKE_SOURCE_DIR}" DIRECTORY)
  file(RELATIVE_PATH place "${project}" "${folder}")
  get_property(rules GLOBAL PROPERTY TOYFORGE_HEADER_BY_FOLDER)
  set(header "")
  while(rules AND NOT header)
    list(POP_FRONT rules pattern candidate)
    if(place MATCHES "${pattern}")
      set(header ${candidate})
    endif()
  endwhile()

  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$" OR target MATCHES "^precompiled")
      continue()
    endif()
    set(precompiled none)
    get_target_property(exports ${target} ENABLE_EXPORTS)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$" OR (exports AND NOT header STREQUAL Support))
      # It may not link what the header's dump() methods call.
    elseif(header AND NOT header STREQUAL none)
      set(precompiled "${CMAKE_BINARY_DIR}/CMakeFiles/precompiled.${header}.dir/precompiled/${header}.cpp.o")
      if(NOT TARGET precompiled.${header})
        toyforge_precompile(${header} "${precompiled}" ${target})
      endif()
      # add_dependencies would not do: ninja starts a library's compiles without waiting for another's.
      get_target_property(sources ${target} SOURCES)
      list(FILTER sources INCLUDE REGEX "\\.cpp$")
      list(TRANSFORM sources PREPEND "${folder}/" REGEX "^[^/]")
      set_property(SOURCE ${sources} DIRECTORY "${folder}" APPEND PROPERTY OBJECT_DEPENDS "${precompiled}")
    endif()
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
      /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile.sh" ${precompiled})
  endforeach()

  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    toyforge_accelerate("${child}")
  endforeach()
endfunction()

cmake_language(DEFER CALL toyforge_accelerate "${CMAKE_SOURCE_DIR}")
