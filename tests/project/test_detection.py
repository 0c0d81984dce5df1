"""CMake detects a toolchain's compilers once for all projects, and each tree is as with a detection of its own."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support.tiny_project import TinyProject

REST = """
add_executable(tiny main.cpp)
try_compile(works ${CMAKE_BINARY_DIR}/trial ${CMAKE_SOURCE_DIR}/main.cpp)
"""
BOTH = ["C", "CXX"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("a cache")


@pytest.fixture
def project(tmp_path, toolchain, cache):
    project = TinyProject.create(tmp_path, toolchain)
    project.env["TOYFORGE_HOME"] = str(cache)
    return project


def configured(project, start, **settings):
    """Return the languages that CMake has detected in a new tree, and all that it has concluded."""
    shutil.rmtree(project.root / "build", ignore_errors=True)
    project.write({"CMakeLists.txt": start + REST})("build", "--target", "build.ninja", **settings).check()
    log, *results = ((project.tree / name).read_text() for name in ("build.log", "CMakeCache.txt", "build.ninja"))
    detected = sorted(re.findall(r"The (\w+) compiler identification", log))
    # A detection makes CMake's modules inputs of build.ninja, and leaves variables there that only MSVC's rules use.
    lines = [line for text in results for line in text.splitlines() if not re.search("/Modules/|_PDB = ", line)]
    return detected, lines


@pytest.mark.parametrize(
    ("start", "detected"),
    [
        ("cmake_minimum_required(VERSION 3.5)\nproject(tiny)", []),
        ("cmake_minimum_required(VERSION 4.0)\nset(CMAKE_CXX_STANDARD 20)\nproject(tiny VERSION 1 LANGUAGES CXX)", []),
        ("cmake_minimum_required(VERSION 3.20)\nproject(tiny CXX C)\nset(MLIR_SRC ${LLVM_MAIN_SRC_DIR}/../mlir)", []),
        ("project(tiny CXX)\nset(CMAKE_C_FLAGS -std=c99)\nenable_language(C)", ["C"]),
        ("set(CMAKE_CXX_FLAGS -std=c++11)\nproject(tiny)", BOTH),
        ("set(ENV{CXXFLAGS} -std=c++11)\nproject(tiny)", BOTH),
        ('set(CMAKE_PROJECT_INCLUDE_BEFORE ${CMAKE_SOURCE_DIR}/own.cmake CACHE PATH "")\nproject(tiny)', BOTH),
    ],
)
def test_the_tree_is_that_of_a_detection_of_its_own(project, start, detected):
    project.write({"own.cmake": "add_compile_options(-DOWN)"})
    start = start if start.startswith("cmake_") else f"cmake_minimum_required(VERSION 3.20)\n{start}"
    own, expected = configured(project, start, precompile=False)
    assert "CXX" in own
    languages, lines = configured(project, start)
    assert languages == detected
    assert lines == expected


def test_a_new_program_on_the_path_is_found(project, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    project.env["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    start = "cmake_minimum_required(VERSION 3.20)\nproject(tiny)"
    assert "CMAKE_TAPI:FILEPATH=CMAKE_TAPI-NOTFOUND" in configured(project, start)[1]
    (programs / "tapi").symlink_to(shutil.which("true"))
    detected, lines = configured(project, start)
    assert (detected, f"CMAKE_TAPI:FILEPATH={programs}/tapi" in lines) == ([], True)


def test_toolchain_install_detects_ahead(project, tmp_path):
    project.env["TOYFORGE_HOME"] = str(tmp_path / "new cache")
    overlay = Path(project("toolchain-install").check().stdout.strip())
    assert sorted(path.name for path in overlay.glob("detection/*/*/*")) == [
        f"CMake{each}Compiler.cmake" for each in BOTH
    ]
