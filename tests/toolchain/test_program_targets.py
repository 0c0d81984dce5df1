"""MLIR's programs as CMake targets, which some releases do not export."""

from support.harness import run

from toyforge.base.locations import DATA
from toyforge.toolchain.model import open_prefix
from toyforge.toolchain.overlay import write_overlay
from toyforge.toolchain.site import Site

SUBFOLDER = """find_package(MLIR REQUIRED CONFIG)
add_custom_target(mlir-own COMMAND echo the-projects)
add_custom_target(check COMMAND $<TARGET_FILE:mlir-opt>)
add_dependencies(check mlir-opt mlir-own)
"""


def test_a_program_without_a_target_gets_one_unless_the_project_makes_its_own(prebuilt, tmp_path):
    files = {
        "an install/lib/cmake/llvm/LLVMConfig.cmake": "",
        "an install/lib/cmake/mlir/MLIRConfig.cmake": "",
        "an install/bin/mlir-opt": "#!/bin/sh\necho the-toolchains\n",
        "an install/bin/mlir-own": "",
        "project/CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nadd_subdirectory(test)\n",
        "project/test/CMakeLists.txt": SUBFOLDER,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    site, overlay = Site(DATA / "llvm", tmp_path / "cache"), tmp_path / "an overlay"
    write_overlay(site, open_prefix(tmp_path / "an install"), overlay, tmp_path / "parts")
    options = {"cwd": tmp_path, "env": {"PATH": prebuilt.search_path}}
    run("cmake", "-GNinja", "-Sproject", "-Bbuild", f"-DMLIR_DIR={overlay}/lib/cmake/mlir", **options).check()
    assert {"the-projects", "the-toolchains"} <= set(run("ninja", "-Cbuild", "check", **options).check().stdout.split())
