"""A package or a submodule that a project lacks is named, with the command that supplies it."""

import re
import shlex

import pytest
from support.harness import run
from support.tiny_project import MAIN, TinyProject

_START = "cmake_minimum_required(VERSION 3.20)\nproject(tiny NONE)\n"
# Whatever this machine has installed stays out of sight.
_START += "set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)\nset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)\n"
_WITH_A_PROGRAM = "cmake_minimum_required(VERSION 3.20)\nproject(tiny CXX)\nadd_executable(tiny main.cpp)\n"
_GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always")


@pytest.fixture
def project(tmp_path, toolchain, once):
    made = TinyProject.create(tmp_path, toolchain)
    made.env["TOYFORGE_HOME"] = str(once("cache of overlays", lambda _: None))
    return made


def command_in(result):
    """toyforge names itself as it was called."""
    return re.sub(r"^\S+ init", "toyforge init", re.search(r"Run `(.*)`, then", result.refused(1).stderr)[1])


@pytest.mark.parametrize(
    ("code", "packages"),
    [
        ("find_package(Z3 CONFIG REQUIRED)\nadd_subdirectory(more)", "libz3 nanobind"),
        ("if(ON)\nfind_package(BISON REQUIRED)\nfind_package(Catch2 REQUIRED)\nendif()", "bison catch2"),
        ('find_package(spdlog QUIET)\nmessage(FATAL_ERROR "Could not locate spdlog")', "spdlog"),
        ('message(FATAL_ERROR "Could not locate GTest")', "gtest gmock"),
        ("find_program(LEXER flex REQUIRED)", "flex"),
    ],
    ids=["all that are certain", "of one branch", "in its own words", "though the system has its headers", "a program"],
)
def test_what_cmake_does_not_find_gets_its_command(project, code, packages):
    more = "find_package(nanobind REQUIRED)\nif(WITH_JSON)\nfind_package(nlohmann_json REQUIRED)\nendif()\n"
    result = project.write({"CMakeLists.txt": _START + code, "more/CMakeLists.txt": more})("build")
    assert command_in(result) == "toyforge init" + "".join(f" --package {name}" for name in packages.split())


@pytest.mark.parametrize(
    "call", ["find_package(Z3 4.8 REQUIRED)", 'find_package(Z3 4.8)\nmessage(FATAL_ERROR "Z3 not found")']
)
def test_a_package_that_is_there_in_another_version_gets_the_version(project, call):
    files = {"z3/Z3Config.cmake": "", "z3/Z3ConfigVersion.cmake": "set(PACKAGE_VERSION 5.1)"}
    project.write({"CMakeLists.txt": _START + "set(CMAKE_PREFIX_PATH ${CMAKE_SOURCE_DIR}/z3)\n" + call, **files})
    assert command_in(project("build")) == "toyforge init --package libz3=4"


def test_an_unknown_package_is_named_and_no_package_is_made_up(project):
    result = project.write({"CMakeLists.txt": _START + "find_package(Abacus REQUIRED)"})("build")
    assert "Run `" not in result.refused(1, "the project needs Abacus", "knows no package").stderr


def test_another_error_is_not_blamed_on_what_is_absent(project):
    code = 'find_package(GTest)\nmessage(FATAL_ERROR "the licence was not found")'
    project.write({"CMakeLists.txt": _START + code, ".gitmodules": '[submodule "a"]\npath = www/theme\nurl = ../a\n'})
    assert "the project needs" not in project("build").refused(1, "the licence").stderr


@pytest.mark.slow
def test_a_missing_header_gets_its_command_with_those_that_would_be_missed_next(project):
    text = "#include <nanobind/nanobind.h>\n#include <spdlog/spdlog.h>\n#if 0\n#include <catch2/a.hpp>\n#endif\n"
    result = project.write({"CMakeLists.txt": _WITH_A_PROGRAM, "main.cpp": text})("build")
    assert command_in(result) == "toyforge init --package nanobind --package spdlog"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "packages"),
    [
        ("target_link_libraries(tiny gmock_main)", "--package gtest --package gmock"),
        ("find_program(FLEX_EXE no-such-flex)\nadd_custom_target(lexer ALL COMMAND ${FLEX_EXE})", "--package flex"),
    ],
    ids=["a library", "a program"],
)
def test_what_a_step_of_the_build_does_not_find_gets_its_command(project, code, packages):
    assert command_in(project.write({"CMakeLists.txt": _WITH_A_PROGRAM + code})("build")) == f"toyforge init {packages}"


@pytest.mark.slow
@pytest.mark.parametrize("use", ["add_subdirectory(ext/a-library)", "include_directories(ext/a-library)"])
def test_the_command_for_a_submodule_gets_it_and_no_other(project, tmp_path, use):
    library = TinyProject(tmp_path / "library", {})
    library.write({"CMakeLists.txt": "target_include_directories(tiny PRIVATE .)", "fmt/core.h": ""})
    project.write({"CMakeLists.txt": _WITH_A_PROGRAM + use, "main.cpp": "#include <fmt/core.h>\n" + MAIN})
    for folder in (library.root, project.root):
        run(*_GIT, "init", cwd=folder).check()
        for path in ("ext/a-library", "ext/llvm-project", "www/theme") if folder == project.root else ():
            run(*_GIT, "submodule", "add", library.root, path, cwd=folder).check()
        run(*_GIT, "add", ".", cwd=folder).check()
        run(*_GIT, "commit", "-m", "Start", cwd=folder).check()
    run(*_GIT, "clone", project.root, tmp_path / "a clone").check()
    project.root = tmp_path / "a clone"

    command = command_in(project("build"))
    assert command == "git submodule update --init ext/a-library"
    run(*_GIT, *shlex.split(command)[1:], cwd=project.root).check()
    project("build").check()


def test_without_a_repository_a_submodule_is_to_be_cloned(project):
    listed = '\ufeff[submodule "a"]\r\n\tpath = ext/a b\r\n\turl = https://me:s3cret@git.example/a.git\r\n'
    result = project.write({"CMakeLists.txt": _START + 'add_subdirectory("ext/a b")', ".gitmodules": listed})("build")
    assert re.fullmatch(r"git clone \S*git\.example/a\.git 'ext/a b'", command_in(result))
    assert "s3cret" not in result.stderr


def test_a_generated_header_that_nothing_waits_for_gets_its_target(project):
    generators = "".join(
        f"add_custom_command(OUTPUT {name}.inc COMMAND touch {name}.inc)\n"
        f"add_custom_target(make-{name} DEPENDS {name}.inc)\n"
        for name in ("ops", "passes")
    )
    code = _WITH_A_PROGRAM + generators + "target_include_directories(tiny PRIVATE ${CMAKE_BINARY_DIR})\n"
    project.write({"CMakeLists.txt": code, "main.cpp": '#include "passes.inc"\n#include "ops.inc"\n' + MAIN})
    result = project("build").refused(1, "tiny includes passes.inc", "add_dependencies(tiny make-passes)")
    words = shlex.split(command_in(result))[-5:]
    assert words == ["build", "--target", "make-passes", "--target", "make-ops"]
    project(*words).check()
    project("build").check()


def test_a_generated_header_outside_of_the_include_path_is_not_blamed_on_the_order(project):
    code = "add_custom_command(OUTPUT ops.inc COMMAND touch ops.inc)\nadd_custom_target(ops DEPENDS ops.inc)\n"
    project.write(
        {"CMakeLists.txt": _WITH_A_PROGRAM + code + "add_dependencies(tiny ops)", "main.cpp": '#include "ops.inc"'}
    )
    assert "does not wait" not in project("build").refused(1, "'ops.inc' file not found").stderr


def test_a_header_of_llvms_source_gets_the_variable_that_takes_a_checkout(project):
    code = 'set(LLVM_SRC_DIR ${CMAKE_SOURCE_DIR}/llvm-project CACHE PATH "")\n'
    code += "target_include_directories(tiny PRIVATE ${LLVM_SRC_DIR}/llvm/examples/Abacus)\n"
    project.write({"CMakeLists.txt": _WITH_A_PROGRAM + code, "main.cpp": '#include "Beads.h"\n' + MAIN})
    project("build").refused(1, "Beads.h may be in llvm/examples/Abacus", "-DLLVM_SRC_DIR=FOLDER")
    project.write({"source/llvm/examples/Abacus/Beads.h": ""})("build", f"-DLLVM_SRC_DIR={project.root}/source").check()
