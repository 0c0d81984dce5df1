"""Projects of a few lines that need a part of the SDK, and the source that parts are built from."""

import os
from pathlib import Path

from support.harness import unavailable

NO_SOURCE = "/no/source/of/llvm"
"""The tests' own TOYFORGE_LLVM_SOURCE, so that none downloads LLVM unasked."""

START = """\
cmake_minimum_required(VERSION 3.20)
project(abacus LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}" "${MLIR_CMAKE_DIR}")
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
"""

UNIT_TESTS = {
    "CMakeLists.txt": START
    + """\
add_custom_target(AbacusUnitTests)
add_unittest(AbacusUnitTests Sums Sums.cpp PARTIAL_SOURCES_INTENDED)
target_link_libraries(Sums PRIVATE LLVMTestingSupport)
""",
    "Sums.cpp": """\
#include "llvm/Testing/Support/Error.h"
#include "gmock/gmock.h"
TEST(Sums, Holds) { EXPECT_THAT_ERROR(llvm::Error::success(), llvm::Succeeded()); }
TEST(Sums, Fails) { EXPECT_EQ(llvm::StringRef("one"), "two"); }
""",
}

PYTHON_PACKAGE = {
    "CMakeLists.txt": START
    + """\
include(MLIRDetectPythonEnv)
include(AddMLIRPython)
mlir_configure_python_dev_packages()
add_compile_definitions(MLIR_PYTHON_PACKAGE_PREFIX=acme.abacus.)
declare_mlir_python_sources(AbacusSources SOURCES beads.py)
set(package "${CMAKE_BINARY_DIR}/packages/acme/abacus")
set(contents DECLARED_SOURCES AbacusSources MLIRPythonSources.Core)
add_mlir_python_common_capi_library(AbacusCAPI EMBED_LIBS MLIRCAPITransforms
  INSTALL_COMPONENT Abacus INSTALL_DESTINATION abacus OUTPUT_DIRECTORY "${package}/_mlir_libs" ${contents})
add_mlir_python_modules(Abacus ROOT_PREFIX "${package}"
  INSTALL_PREFIX abacus COMMON_CAPI_LINK_LIBS AbacusCAPI ${contents})
""",
    "beads.py": "from . import ir\n\ndef count():\n    return ir.Attribute.parse('12 : i8', ir.Context())\n",
}


def llvm_archive(version):
    """Return the archive of this release from the folder that TOY_TEST_LLVM_SOURCES names."""
    folder = Path(os.environ.get("TOY_TEST_LLVM_SOURCES", NO_SOURCE))
    found = sorted(folder.glob(f"*{version}.*"))
    return found[0] if found else unavailable(f"TOY_TEST_LLVM_SOURCES has no archive of LLVM {version}")
