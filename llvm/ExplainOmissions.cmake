# Included by the MLIRConfig.cmake of a source toolchain that was built without --full.
# A project that links a library which was left out learns why, instead of meeting a linker error.
include_guard(GLOBAL)

function(toyforge_explain_omissions folder)
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/omitted-libraries.txt" omitted)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    foreach(library IN LISTS libraries)
      if(library IN_LIST omitted AND NOT TARGET ${library})
        message(FATAL_ERROR
          "${target} links ${library}, which this toolchain leaves out. "
          "If the project pins a commit, `toyforge llvm-build --target ${library}` adds it; "
          "where toyforge.yaml has `llvm: targets:`, list it there instead. "
          "`toyforge llvm-build --full` builds the whole SDK. Both reuse what is already compiled.")
      endif()
    endforeach()
  endforeach()
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    toyforge_explain_omissions("${child}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL toyforge_explain_omissions "${CMAKE_SOURCE_DIR}")
