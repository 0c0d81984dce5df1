"""The lines of LLVM's CMake modules that differ in the overlay."""

from pathlib import Path

_GENERATOR = "add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${ofn}"
_LIT = "COMMAND ${LIT_COMMAND} ${ARG_UNPARSED_ARGUMENTS}"
_FINDING_PYTHON = "macro(mlir_configure_python_dev_packages)"
_PACKAGE = "function(add_mlir_python_modules name)"
_PACKAGE_LIBRARY = "function(add_mlir_python_common_capi_library name)"
_EMBEDDING = "add_mlir_aggregate(${name}"
_CHANGES = (
    # CMake refuses a plain `target_link_libraries` after one with PRIVATE. In a static LLVM, `add_llvm_executable`
    # skips these lines, so many projects use the plain form. For a program, the property means the same as PRIVATE.
    (
        "llvm/AddLLVM.cmake",
        "target_link_libraries(${name} PRIVATE ${LLVM_PTHREAD_LIB})",
        "set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES ${LLVM_PTHREAD_LIB})",
    ),
    (
        "llvm/LLVM-Config.cmake",
        "target_link_libraries(${executable} PRIVATE LLVM)",
        """get_target_property(_toyforge_type ${executable} TYPE)
    if(_toyforge_type STREQUAL "EXECUTABLE")
      set_property(TARGET ${executable} APPEND PROPERTY LINK_LIBRARIES LLVM)
    else()
      target_link_libraries(${executable} PRIVATE LLVM)
    endif()""",
    ),
    # The overlay's LLVMConfig.cmake sets this variable.
    ("llvm/TableGen.cmake", _GENERATOR, _GENERATOR + " ${_toyforge_quoting}"),
    ("mlir/AddMLIR.cmake", _GENERATOR, _GENERATOR + " ${_toyforge_quoting}"),
    ("llvm/AddLLVM.cmake", _LIT, _LIT + " ${_toyforge_quoting}"),
    # A project may turn its bindings on with an option of its own. ToyforgeParts.cmake has these functions.
    ("mlir/MLIRDetectPythonEnv.cmake", _FINDING_PYTHON, _FINDING_PYTHON + "\n  _toyforge_use_python()"),
    ("mlir/AddMLIRPython.cmake", _PACKAGE, _PACKAGE + "\n  _toyforge_use_bindings()"),
    ("mlir/AddMLIRPython.cmake", _PACKAGE_LIBRARY, _PACKAGE_LIBRARY + "\n  _toyforge_use_bindings()"),
    ("mlir/AddMLIRPython.cmake", _EMBEDDING, "_toyforge_require_built(${_embed_libs})\n  " + _EMBEDDING),
)


def change_modules(packages: Path) -> None:
    """In the overlay's lib/cmake/, put a changed copy in place of the link to each of these modules."""
    for name, line, changed in _CHANGES:
        if (module := packages / name).exists():
            text = module.read_text(encoding="utf-8")
            module.unlink()
            module.write_text(text.replace(line, changed), encoding="utf-8")
