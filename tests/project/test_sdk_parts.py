"""The real parts, as projects and scripts come to need them. They are made in this run's usual cache."""

import re
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge
from support.sdk_project import PYTHON_PACKAGE, START, UNIT_TESTS, llvm_archive
from support.tiny_project import TinyProject

from toyforge.project.bindings import imports_mlir

slow = pytest.mark.slow

PRINTS = """\
llvm.func @printF64(f64)
llvm.func @main() {
  %0 = llvm.mlir.constant(1.25 : f64) : f64
  %1 = llvm.fadd %0, %0 : f64
  llvm.call @printF64(%1) : (f64) -> ()
  llvm.return
}
"""


def project_on(name, version, folder):
    return TinyProject(
        folder / "a project", {"TOYFORGE_TOOLCHAIN": name, "TOYFORGE_LLVM_SOURCE": str(llvm_archive(version))}
    )


@pytest.fixture
def project(tmp_path):
    return project_on("prebuilt", "21.1.8", tmp_path)


@pytest.fixture
def without_source(tmp_path, prebuilt):
    """A project with an empty cache, for which no part with a source can be made."""
    return TinyProject.create(tmp_path, prebuilt)


@pytest.mark.parametrize(
    ("script", "is_meant"),
    [
        ("import mlir", True),
        ("import sys, mlir.ir", True),
        ("def f():\n    from mlir.ir import *", True),
        ("x = 1; from mlir import ir", True),
        ("from mlir_calc import ir", False),
        ("# import mlir", False),
        ("from acme.mlir import ir", False),
    ],
)
def test_which_scripts_import_the_package(script, is_meant):
    assert imports_mlir([script]) == is_meant


def test_a_project_that_needs_no_part_gets_none(without_source):
    unused = "option(UNITS OFF)\nif(UNITS)\nadd_unittest(a b main.cpp)\nendif()\ninclude(AddMLIRPython)\n"
    own = "add_library(llvm_gtest other.cpp)\nadd_executable(tiny main.cpp)\ntarget_link_libraries(tiny llvm_gtest)"
    without_source.write({"CMakeLists.txt": START + unused + own})("exec", "--", "python3", "-c", "import os").check()
    assert list(Path(without_source.env["TOYFORGE_HOME"]).glob("toyforge-[ps][ao]*")) == []


def test_unit_tests_that_cannot_be_built_stop_test_and_not_build(without_source):
    guarded = UNIT_TESTS["CMakeLists.txt"].replace(START, START + "if(TARGET llvm_gtest)\n") + "endif()"
    without_source.write(UNIT_TESTS | {"CMakeLists.txt": guarded})("build").check()
    without_source("test").refused(2, "the setting llvm_source names /no/source")


def test_llvm_config_names_the_folder_with_the_runtime_libraries(without_source):
    folder = without_source("exec", "--no-build", "--", "llvm-config", "--libdir").check().stdout.strip()
    assert Path(folder, "libmlir_runner_utils.so").exists()


@slow
def test_llvms_add_unittest_builds_and_test_runs_it(project):
    result = project.write(UNIT_TESTS)("test").refused(1)
    assert result.stdout.endswith("1 passed, 1 failed\n")
    assert "Sums.Fails" in result.stdout.splitlines()[-2]


@slow
def test_the_script_of_the_how_to_runs_outside_any_project(tmp_path):
    script, output = re.findall(r"(?s)```(?:python|text)\n(.*?)```", (ROOT / "docs/python.md").read_text())[:2]
    (tmp_path / "my script.py").write_text(script)
    env = {"TOYFORGE_LLVM_SOURCE": str(llvm_archive("21.1.8")), "TOYFORGE_TOOLCHAIN": "prebuilt"}
    assert toyforge("python", "my script.py", cwd=tmp_path, env=env).check().stdout == output
    assert (
        toyforge("exec", "--no-build", "--", "python", "my script.py", cwd=tmp_path, env=env).check().stdout == output
    )


@slow
def test_a_new_language_is_driven_from_python(project):
    toyforge("new", "--python", "--chapter", "2", "--name", "calc", project.root).check()
    assert project("test", "--path", "test/Python").check().stdout.endswith("1 passed, 0 failed\n")
    named = "from mlir_calc.dialects import calc; print(calc.MulOp.OPERATION_NAME)"
    assert project("exec", "--", "python", "-c", named).check().stdout == "calc.mul\n"
    project.write({"test/Python/own.py": f"# RUN: calc-python %s | FileCheck %s\n# CHECK: calc.add\n{named}"})
    assert project("test", "--path", "test/Python").refused(1).stdout.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize("options", [("--chapter", "1"), ("--name", "lambda")], ids=" ".join)
def test_new_refuses_what_python_cannot_bind(tmp_path, options):
    toyforge("new", tmp_path / "calc", "--python", *options).refused(2)
    assert not (tmp_path / "calc").exists()


@slow
def test_22_gets_its_programs_without_any_source_and_tests_go_on_without_the_libraries(tmp_path):
    release = toyforge("toolchain-install", "prebuilt-22").check().stdout.strip()
    project = TinyProject(
        tmp_path / "a project", {"TOYFORGE_HOME": str(tmp_path / "a cache"), "TOYFORGE_TOOLCHAIN": release}
    )
    lists = """find_program(TRANSLATE mlir-translate REQUIRED)
        enable_testing()
        add_test(NAME translates COMMAND ${TRANSLATE} --mlir-to-llvmir ${CMAKE_SOURCE_DIR}/a.mlir)
        add_test(NAME folds COMMAND mlir-opt --canonicalize ${CMAKE_SOURCE_DIR}/a.mlir)
        set_tests_properties(translates PROPERTIES PASS_REGULAR_EXPRESSION "printF64.double 2.5")
        set(UNUSED libmlir_runner_utils.so mlir_runner_utils)"""
    result = project.write({"CMakeLists.txt": START + lists, "a.mlir": PRINTS})("test").check()
    assert result.stdout.endswith("2 passed, 0 failed\n")
    assert "any test that needs MLIR's runtime libraries will fail" in result.stderr


@slow
def test_22_runs_a_program_with_a_runtime_library(tmp_path):
    project = project_on("prebuilt-22", "22.1.8", tmp_path).write({"CMakeLists.txt": START, "a.mlir": PRINTS})
    script = (
        'mlir-runner a.mlir --entry-point-result=void --shared-libs="$(llvm-config --libdir)/libmlir_c_runner_utils.so"'
    )
    assert project("exec", "--", "sh", "-c", script).check().stdout == "2.5"


@slow
def test_a_toolchain_without_clangd_gets_one(tiny, tmp_path):
    overlay = Path(tiny.checkout("toolchain-install", tiny.build()).check().stdout.strip())
    run(overlay / "bin/clangd", env={"PATH": str(overlay / "bin")}).refused(127, "--part clangd")
    assert "clangd version 21" in tiny.checkout("exec", "--no-build", "--", "clangd", "--version").check().stdout


@slow
def test_a_project_gets_bindings_under_its_own_name(project):
    script = "from acme.abacus import beads; print(beads.count())"
    assert project.write(PYTHON_PACKAGE)("exec", "--", "python", "-c", script).check().stdout == "12 : i8\n"
