"""Our CMake projects leave working what the package of any LLVM may use."""

import sys

import pytest
from support.harness import ROOT, run

# LLVM's FindLibEdit and FindFFI, which Debian's package runs, do not ask whether PkgConfig was found.
AS_LLVM_FINDS_LIBEDIT = """
cmake_language(DEFER CALL find_package PkgConfig QUIET)
cmake_language(DEFER CALL pkg_check_modules PC_LIBEDIT QUIET libedit)
"""


@pytest.mark.parametrize("source", [".", "llvm/probes"])
def test_a_package_may_ask_pkg_config(prebuilt, tmp_path, source):
    (script := tmp_path / "find.cmake").write_text(AS_LLVM_FINDS_LIBEDIT)
    tree = tmp_path / "build/trees/one"
    options = [f"-D{name}={prebuilt.prefix}" for name in ("CMAKE_PREFIX_PATH", "PROBED_PREFIX")]
    options += [f"-DTOY_PYTHON={sys.executable}", f"-DCMAKE_PROJECT_INCLUDE={script}"]
    configure = ("cmake", "-GNinja", "-S", ROOT / source, "-B", tree, *options)
    run("env", f"PATH={prebuilt.search_path}", "CC=clang", "CXX=clang++", *configure).check()
    assert (tree / "build.ninja").is_file()
