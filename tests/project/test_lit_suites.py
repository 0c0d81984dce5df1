"""Lit suites that no target runs, and lit at a path that a shell would misread."""

import pytest
from support.tested_project import NO_COMPILER, WITH_C, FewLines, lit_suite

SITE = 'config.test_exec_root = "@CMAKE_BINARY_DIR@/out"\nconfig.test_source_root = "ROOT/{0}"\n'
LOADS = SITE + 'lit_config.load_config(config, "ROOT/{0}/{1}")\n'


@pytest.fixture
def project(tmp_path, toolchain):
    return FewLines(tmp_path)


def suite(folder, config="lit.cfg.py", run="", more=""):
    files = lit_suite(folder, {"t": run}, more=more)
    files[f"{folder}/{config}"] = files.pop(f"{folder}/lit.cfg.py")
    return files


@pytest.mark.slow
def test_each_way_to_configure_a_suite_without_a_target(project):
    lists = """\
add_executable(few-opt main.c)
configure_file(old/lit.site.cfg.in old/lit.site.cfg @ONLY)
configure_file(whole/lit.cfg.in whole/lit.cfg @ONLY)
configure_file(beside/lit.site.cfg.py.in ROOT/beside/lit.site.cfg.py @ONLY)
configure_file(two/lit.cmake.site.cfg.py.in two/lit.site.cfg.py @ONLY)
file(COPY copied DESTINATION .)
"""
    files = {
        "CMakeLists.txt": WITH_C + lists,
        "main.c": "int main() {}",
        **suite("plain", "lit.cfg", run="RUN: few-opt"),
        **suite("old", "lit.cfg"),
        "old/lit.site.cfg.in": LOADS.format("old", "lit.cfg"),
        **suite("whole", "lit.cfg.in", more=SITE.format("whole")),
        **suite("beside"),
        "beside/lit.site.cfg.py.in": LOADS.format("beside", "lit.cfg.py"),
        **suite("two", "lit.cmake.cfg.py"),
        "two/lit.cfg.py": "lit_config.fatal('this one is for another build system')",
        "two/lit.cmake.site.cfg.py.in": LOADS.format("two", "lit.cmake.cfg.py"),
        **suite("copied"),
        **suite("off"),
        "off/lit.site.cfg.py.in": "",
    }
    whole = project.write(files).test()
    copy = f"{project.tree.relative_to(project.root)}/copied/t"
    assert (whole.ran, whole.result.status) == (["beside/t", copy, "old/t", "plain/t", "two/t", "whole/t"], 0)
    assert f"Left out by the project's CMake code: the lit suite in {project.root}/off\n" in whole.result.stdout
    assert "Passed: 1" in project.task("exec", "--", "lit", "old/t.test").check().stdout
    assert (project.tree / "out/.lit_test_times.txt").exists()
    assert not (project.root / "old/Output").exists()


def test_what_keeps_the_tests_from_being_set_up_is_named(project):
    lists = NO_COMPILER + "if (WITH_TESTS)\n  if(UNIX)\n  endif()\n  add_subdirectory(test)\nendif()\n"
    project.write({"CMakeLists.txt": lists, "test/CMakeLists.txt": "", **suite("test")})
    project().refused(1, "only if WITH_TESTS", "CMakeLists.txt:4", "test -DWITH_TESTS=ON`")
    project.write({"CMakeLists.txt": "set(WITH_TESTS OFF)\n" + lists})().refused(1, "only if WITH_TESTS", "-DNAME=")
    project.write({"CMakeLists.txt": NO_COMPILER})().refused(1, f"has not set up the lit suite in {project.root}/test")


def test_a_suite_for_the_projects_own_copy_of_lit_is_left_to_that(project):
    lists = "enable_testing()\nadd_test(NAME own COMMAND sh ROOT/tools/start.py ROOT/test)"
    files = {"tools/start.py": "true", "tools/lit/main.py": "", **suite("test", more="lit.formats.TheirOwn")}
    outcome = project.write({"CMakeLists.txt": NO_COMPILER + lists, **files}).test()
    assert outcome.cases == {"passed": ["own"], "failed": [], "skipped": []}


SPACED = """\
import lit.formats
config.name = "spaced"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(lit_config.params["shell"] == "external")
config.test_source_root = "@CMAKE_SOURCE_DIR@/test"
config.test_exec_root = "@CMAKE_BINARY_DIR@/test"
config.llvm_tools_dir = os.path.dirname("@LIT@")
config.lit_tools_dir = ""
lit.llvm.initialize(lit_config, config)
config.substitutions.append(("%data", "@CMAKE_SOURCE_DIR@/data"))
config.substitutions.append(("%quoted", shlex.quote("@CMAKE_SOURCE_DIR@/data")))
lit.llvm.llvm_config.use_default_substitutions()
lit.llvm.llvm_config.add_tool_substitutions(["tool"], ["@CMAKE_SOURCE_DIR@/data"])
"""
GOOD = """\
RUN: tool %s %S/good.test %p/../data/x %data/x > %t
RUN: cat "%s" '%t' %quoted/x "%data"/x %{s:real} /%:s | FileCheck %s
RUN: sh -c "cat %t" | FileCheck %s
RUN: echo %s | FileCheck %s --check-prefix=SAME -DFILE="%s"
CHECK: {{^}}payload
SAME: [[FILE]]
"""


def test_spaces_in_the_paths_of_the_project_and_the_cache(tmp_path, toolchain):
    lists = """\
configure_file(site.in test/lit.site.cfg.py @ONLY)
add_custom_target(check COMMAND ${LIT} -Dshell=internal test COMMAND ${LIT} -Dshell=external test VERBATIM)
"""
    files = {
        "CMakeLists.txt": NO_COMPILER + lists,
        "site.in": "import os, shlex, lit.llvm\n" + SPACED,
        "data/x": "payload\n",
        "data/tool": '#!/bin/sh\ncat "$@"',
        "test/good.test": GOOD,
        "test/bad.test": "RUN: cat %S/missing",
    }
    project = FewLines(tmp_path / "a tool & more/my project").write(files)
    (project.root / "data/tool").chmod(0o755)
    env = {"TOYFORGE_HOME": str(tmp_path / "a cache"), "TOYFORGE_TOOLCHAIN": str(toolchain.prefix)}
    whole = project.test(env=env)
    assert (whole.cases["passed"], whole.cases["failed"]) == (["good.test"] * 2, ["bad.test"] * 2)
    for text in (whole.result.stdout, (project.root / "junit.xml").read_text().replace("&amp;", "&")):
        assert f"cat {project.root}/test/missing" in text
        assert "/proc/" not in text
    assert project.test("--path", "test/good.test", env=env).result.status == 0


def test_llvms_own_commands_in_a_folder_that_a_shell_would_misread(tmp_path, toolchain):
    lists = """\
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
foreach(module TableGen AddLLVM AddMLIR)
  include(${module})
endforeach()
include_directories(${MLIR_INCLUDE_DIRS})
set(LLVM_TARGET_DEFINITIONS a.td)
mlir_tablegen(a.inc -gen-dialect-decls)
add_public_tablegen_target(generated)
add_lit_testsuite(check-a Testing ${CMAKE_SOURCE_DIR}/test DEPENDS generated)
"""
    dialect = 'include "mlir/IR/DialectBase.td"\ndef Abacus : Dialect { let name = "abacus"; }\n'
    project = FewLines(tmp_path / "Tom's & mine (1)")
    project.write({"CMakeLists.txt": WITH_C + lists, "a.td": dialect, **lit_suite("test", {"t": ""})})
    assert project.test().cases == {"passed": ["t.test"], "failed": [], "skipped": []}
    assert "class Abacus" in next(project.root.glob("build/trees/*/a.inc")).read_text()


def test_a_program_of_mlirs_that_the_toolchain_lacks_is_named(project):
    """LLVM 20 renamed this one."""
    project.write({"CMakeLists.txt": NO_COMPILER, **lit_suite("test", {"t": "RUN: mlir-cpu-runner"})})
    project().refused(1, "has no mlir-cpu-runner")
