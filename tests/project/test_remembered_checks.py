"""LLVM's checks of the compiler run once for all clones, and again wherever their result could differ."""

import pytest
from support.tiny_project import TinyProject

LISTS = """\
cmake_minimum_required(VERSION 3.20)
project(tiny C CXX)
find_package(LLVM REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
string(APPEND CMAKE_C_FLAGS "@")
include(HandleLLVMOptions)
add_executable(tiny main.cpp)
"""
CHECK = "Performing Test C_SUPPORTS_FPIC - "


def configured(project, flags="", **settings):
    """Return what the check has said, if it ran, and the results of all checks."""
    project.write({"CMakeLists.txt": LISTS.replace("@", flags)})("build", "--target", "build.ninja", **settings).check()
    said = (project.tree / "build.log").read_text().partition(CHECK)[2].partition("\n")[0]
    cache = (project.tree / "CMakeCache.txt").read_text().splitlines()
    return said, [line for line in cache if "SUPPORTS" in line]


@pytest.mark.slow
def test_a_clone_gets_the_results_unless_its_flags_differ(tmp_path, toolchain):
    first = TinyProject.create(tmp_path, toolchain)
    said, results = configured(first)
    assert (said, "C_SUPPORTS_FPIC:INTERNAL=1" in results) == ("Success", True)
    second = first.clone(tmp_path / "second")
    assert configured(second) == ("", results)
    assert configured(second, " -fno-such-option")[0] == "Failed"
    assert configured(first.clone(tmp_path / "third"), precompile=False) == ("Success", results)


@pytest.mark.slow
def test_checks_that_read_a_file_of_the_users_always_run(tmp_path, toolchain):
    project, header = TinyProject.create(tmp_path, toolchain), tmp_path / "first.h"
    header.touch()
    assert configured(project, f" -include {header}")[0] == "Success"
    header.write_text("#error\n")
    assert configured(project.clone(tmp_path / "second"), f" -include {header}")[0] == "Failed"
