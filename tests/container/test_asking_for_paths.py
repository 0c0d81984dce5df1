"""A project that asks for LLVM's paths gets those of the image."""

import pytest
from support.harness import toyforge

_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(asking NONE)
if(NOT EXISTS "${CALC_LLVM_INSTALL_DIR}/bin/FileCheck" OR NOT FAST)
  message(FATAL_ERROR "Set them")
endif()
set(LLVM_SRC_DIR /home/author/llvm-project/llvm)
add_custom_target(where ALL COMMAND ls ${LLVM_SRC_DIR}/utils/lit/lit.py $ENV{LLVM_BUILD_DIR}/bin/not > found)
"""


@pytest.mark.slow
def test_the_paths_are_the_images(image, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(_CMAKE)
    toyforge("build", "--container", "--toolchain", "prebuilt", "-DFAST=ON", cwd=tmp_path).check()
    found = next(tmp_path.glob("build/trees/*/found")).read_text().split()
    assert found == ["/opt/toyforge/overlay/build/bin/not", "/opt/toyforge/overlay/llvm/utils/lit/lit.py"]
