"""Projects that ask for LLVM's paths in their own way."""

from pathlib import Path

import pytest
from support.harness import run
from support.tiny_project import TinyProject

_START = "cmake_minimum_required(VERSION 3.20)\nproject(tiny NONE)\n"
_SUBMODULE = '[submodule "llvm"]\r\n\tpath = ext/llvm-project\r\n\turl = ../llvm-project.git\r\n'


@pytest.fixture
def project(tmp_path, toolchain, once):
    made = TinyProject.create(tmp_path, toolchain)
    made.env["TOYFORGE_HOME"] = str(once("cache of overlays", lambda _: None))
    return made


def configured(project, code, *shown, before="", options=()):
    """Return what each of the `shown` expressions has come to, after `code`."""
    lines = "".join(f"{each}\\n" for each in shown)
    end = f'\nfile(WRITE ${{CMAKE_BINARY_DIR}}/shown "{lines}")\n'
    result = project.write({"CMakeLists.txt": before + _START + code + end})("build", *options).check()
    assert "TOY_PATHS" not in result.stderr
    return (project.tree / "shown").read_text().splitlines()


def assert_all_exist(paths):
    assert [path for path in paths if "toyforge-overlays" not in path or not Path(path).exists()] == []


def test_a_variable_gets_the_path_that_its_name_and_its_use_call_for(project):
    paths = (
        "${CALC_LLVM_INSTALL_DIR}/bin/FileCheck",
        "${LLVM_BUILD_DIR}/tools/mlir/include/mlir/IR/OpBase.td",
        "${LLVM_PROJECT_BUILD_DIR}/../mlir/include/mlir",
        "${LLVM_SRC}/utils/lit/lit.py",
        "${LLVM_PROJECT_DIR}/llvm/cmake/modules/AddLLVM.cmake",
        "${MLIR_PREFIX}/lib/cmake/mlir/MLIRConfig.cmake",
        "${CALC_LLVM_CMAKE_PATH}/TableGen.cmake",
        "${LLVM_BIN_DIR}/not",
        "${SDK}/bin/llvm-lit",
        "$ENV{LLVM_HOME}/include/llvm",
        "$ENV{LLVM_DIR}/bin/FileCheck",
        "${LLVM_EXTERNAL_LIT}",
        "${LIT}",
        "${LLVM_CONFIG_PATH}",
    )
    code = """
set(LLVM_BUILD_DIR "" CACHE PATH "")
set(LLVM_EXTERNAL_LIT "" CACHE STRING "")
find_program(LLVM_CONFIG_PATH llvm-config)
"""
    *found, lit, llvm_config = configured(project, code, *paths)
    assert_all_exist([*found, lit, llvm_config])
    assert "lit " in run(lit, "--version").check().stdout
    assert_all_exist([f"{run(llvm_config, '--bindir').check().stdout.strip()}/FileCheck"])
    assert "toyforge-overlays" in project("exec", "--", "printenv", "LLVM_HOME").check().stdout


def test_a_variable_that_the_project_insists_on_is_set_even_before_its_project_call(project):
    check = """
if(NOT DEFINED CALC_LLVM_ROOT OR NOT DEFINED ENV{MLIR_HOME} OR NOT MLIR_DIR)
  message(FATAL_ERROR "Set them")
endif()
"""
    paths = ("${CALC_LLVM_ROOT}/bin/FileCheck", "$ENV{MLIR_HOME}/include/mlir", "${MLIR_DIR}/AddMLIR.cmake")
    assert_all_exist(configured(project, "", *paths, before=check))


def test_a_project_that_needs_no_help_keeps_its_values(project):
    code = """
if(LLVM_ROOT_DIR)
  message(FATAL_ERROR "another branch")
endif()
set(LLVM_HOME ${CMAKE_SOURCE_DIR})
set(CALC_MLIR_LIB_DIR ${CMAKE_BINARY_DIR}/later)
set(CALC_LLVM_BIN_DIR /nowhere/bin)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CALC_LLVM_BIN_DIR})
add_custom_target(fill COMMAND ${CMAKE_COMMAND} -E touch ${LLVM_BUILD_DIR}/lib/x)
"""
    shown = (
        "${LLVM_HOME}",
        "${CALC_MLIR_LIB_DIR}",
        "${CALC_LLVM_BIN_DIR}",
        "<${LLVM_BUILD_DIR}${MLIR_LIBS}${USE_LIT}>",
    )
    assert configured(project, code, *shown) == [str(project.root), f"{project.tree}/later", "/nowhere/bin", "<>"]


def test_of_two_attempts_that_fail_the_one_that_came_further_is_shown(project):
    code = """
if(DEFINED LLVM_MAIN_SRC_DIR)
  message(FATAL_ERROR "as a part of LLVM")
endif()
set(ONE 1)
message(FATAL_ERROR "the real cause")
"""
    result = project.write({"CMakeLists.txt": _START + code})("build").refused(1, "the real cause")
    assert "a part of LLVM" not in result.stderr + (project.tree / "build.log").read_text()
    project.write({"CMakeLists.txt": _START + code.replace("DEFINED", "NOT")})("build").refused(1, "the real cause")


def test_what_the_user_has_set_wins(project):
    presets = """{"version": 3, "configurePresets": [{"name": "mine",
        "cacheVariables": {"MLIR_PREFIX": "/of/preset"}, "environment": {"LLVM_HOME": "/of/environment"}}]}"""
    settings = "format: 1\nproject: {preset: mine, cmake_args: [-DLLVM_SRC_DIR=/of/settings]}\n"
    project.write({"CMakePresets.json": presets, "toyforge.yaml": settings})
    shown = ("${MLIR_PREFIX}", "$ENV{LLVM_HOME}", "${LLVM_SRC_DIR}", "${LLVM_BUILD_DIR}")
    code = 'set(LLVM_BUILD_DIR /home/author/build CACHE PATH "")'
    found = configured(project, code, *shown, options=["-DLLVM_BUILD_DIR=/of/flag"])
    assert found == ["/of/preset", "/of/environment", "/of/settings", "/of/flag"]


def test_a_path_on_the_authors_machine_leads_to_the_toolchain(project):
    before = "set(LLVM_DIR ~/no/llvm-project/build/lib/cmake/llvm)\n"
    code = """
set(LLVM_EXTERNAL_LIT /home/author/bin/lit CACHE STRING "" FORCE)
set(UPSTREAM /home/author/llvm-project)
list(APPEND CMAKE_MODULE_PATH /home/author/llvm-21/lib/cmake/mlir)
"""
    shown = ("${LLVM_DIR}/AddLLVM.cmake", "${LLVM_EXTERNAL_LIT}", "${UPSTREAM}/llvm/include", "${CMAKE_MODULE_PATH}")
    assert_all_exist(configured(project, code, *shown, before=before))


_TABLEGEN = """
set(LLVM_TARGET_DEFINITIONS ops.td)
mlir_tablegen(ops.inc -gen-op-decls)
add_custom_target(ops ALL DEPENDS ops.inc COMMAND ${CMAKE_SOURCE_DIR}/ext/llvm-project/build/bin/llvm-lit --version)
"""
_FOR_PATHS = """
find_package(MLIR REQUIRED CONFIG PATHS ${CMAKE_SOURCE_DIR}/ext/llvm-project/build NO_DEFAULT_PATH)
include(${CMAKE_SOURCE_DIR}/ext/llvm-project/llvm/cmake/modules/TableGen.cmake)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/ext/llvm-project/mlir/cmake/modules)
include(AddLLVM)
include(AddMLIR)
include_directories(ext/llvm-project/mlir/include)
find_program(CHECKER FileCheck PATHS ext/llvm-project/build/bin NO_DEFAULT_PATH REQUIRED)
"""
_AS_A_PART = """
set(LLVM_FOLDER ${CMAKE_SOURCE_DIR}/ext/llvm-project/llvm)
if(NOT EXISTS ${LLVM_FOLDER}/CMakeLists.txt)
  message(FATAL_ERROR "Check out the submodule")
endif()
add_subdirectory(${LLVM_FOLDER} EXCLUDE_FROM_ALL)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "code", [_FOR_PATHS, _AS_A_PART, "add_subdirectory(ext/llvm-project/llvm)"], ids=["paths", "checked", "added"]
)
def test_llvms_submodule_need_not_be_checked_out(project, code):
    (project.root / "ext/llvm-project").mkdir(parents=True)
    project.write({".gitmodules": _SUBMODULE, "ops.td": 'include "mlir/IR/OpBase.td"\n'})
    configured(project, f"enable_language(C CXX)\n{code}{_TABLEGEN}")
    assert (project.tree / "ops.inc").exists()
    assert list((project.root / "ext/llvm-project").iterdir()) == []


def test_mlirs_tools_are_targets_unless_the_project_has_its_own(project, toolchain, tmp_path):
    """An older release's install has tools that it does not export. Here two scripts stand for those."""
    (prefix := tmp_path / "prefix").joinpath("bin").mkdir(parents=True)
    for entry in (*toolchain.prefix.glob("bin/*"), toolchain.prefix / "lib", toolchain.prefix / "include"):
        (prefix / entry.relative_to(toolchain.prefix)).symlink_to(entry)
    for name in ("mlir-one", "mlir-two"):
        (prefix / "bin" / name).write_text(f"#!/bin/sh\ntouch theirs-{name}\n")
        (prefix / "bin" / name).chmod(0o755)
    code = """
        enable_language(C CXX)
        find_package(MLIR REQUIRED CONFIG)
        add_custom_target(mlir-one COMMAND touch own)
        add_custom_target(tools ALL COMMAND $<TARGET_FILE:mlir-two>)
        add_dependencies(tools mlir-one mlir-two)
    """
    configured(project, code, options=("--toolchain", prefix))
    assert [path.name for path in (*project.tree.glob("own"), *project.tree.glob("theirs-*"))] == [
        "own",
        "theirs-mlir-two",
    ]


def test_a_header_may_be_named_as_debian_installs_it(project, toolchain):
    folder = f"llvm-{toolchain.manifest.version.partition('.')[0]}"
    sources = {"main.cpp": f"#include <{folder}/llvm/Config/llvm-config.h>\nint main() {{}}\n", "other.cpp": ""}
    project.write(sources)("build").check()
