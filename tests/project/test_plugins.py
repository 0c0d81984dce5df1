"""Projects that are only plugins, for the toolchain's mlir-opt or opt."""

import pytest
from support.tested_project import FewLines

HEAD = """\
cmake_minimum_required(VERSION 3.20)
project(few C CXX)
find_package({0} REQUIRED CONFIG)
include_directories(${{LLVM_INCLUDE_DIRS}})
"""
MLIR_PLUGIN = """\
#include "mlir/IR/Dialect.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
using namespace mlir;
namespace few {
struct Few : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Few)
  static StringRef getDialectNamespace() { return "few"; }
  Few(MLIRContext *context) : Dialect("few", context, TypeID::get<Few>()) { allowUnknownOperations(); }
};
struct Stamp : PassWrapper<Stamp, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Stamp)
  StringRef getArgument() const override { return "stamp"; }
  void runOnOperation() override { getOperation()->setAttr("few.stamped", UnitAttr::get(&getContext())); }
};
}
extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "few", "1", [](DialectRegistry *all) { all->insert<few::Few>(); }};
}
extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "few", "1", [] { PassRegistration<few::Stamp>(); }};
}
"""
# All that opt asks of a plugin, without the headers that take seconds to compile.
LLVM_PLUGIN = """\
#include <stdio.h>
struct Info { unsigned version; const char *name, *own_version; void (*add)(void *); };
static void add(void *builder) { fputs(NAME " is loaded\\n", stderr); }
struct Info llvmGetPassPluginInfo(void) { return (struct Info){1, NAME, "1", add}; }
"""


@pytest.fixture
def project(tmp_path, prebuilt):
    return FewLines(tmp_path / "a project").write({"toyforge.yaml": "toolchain: prebuilt\nproject:\n"})


@pytest.mark.slow
def test_run_and_explore_load_a_plugin_into_mlir_opt(project):
    lists = HEAD.format("MLIR") + "add_library(plugin MODULE plugin.cpp)"
    project.write({"CMakeLists.txt": lists, "plugin.cpp": MLIR_PLUGIN, "a.mlir": '"few.thing"() : () -> ()\n'})
    assert "few.stamped" in project.task("run", "a.mlir", "--", "--pass-pipeline=any(stamp)").check().stdout
    assert "+module attributes {few.stamped}" in project.task("explore", "a.mlir", "--pipeline", "stamp").check().stdout
    project.task("run", "a.mlir", "--", "--stamp").refused(1, "only in a pipeline")
    project.task("explore", "a.mlir", "--", "--stamp").refused(2, "only in a pipeline")
    on_22 = project.task("run", "a.mlir", "--toolchain", "prebuilt-22", "--", "--pass-pipeline=any(stamp)")
    assert "few.stamped" in on_22.check().stdout


@pytest.mark.slow
def test_run_loads_plugins_into_opt(project):
    lists = """\
foreach(name one two)
  add_library(${name} SHARED plugin.c)
  target_compile_definitions(${name} PRIVATE NAME="${name}")
endforeach()
add_library(loader SHARED loader.c)
"""
    files = {"plugin.c": LLVM_PLUGIN, "loader.c": 'const char *wanted = "llvmGetPassPluginInfo";'}
    project.write({"CMakeLists.txt": HEAD.format("LLVM") + lists, "a.ll": "@unused = internal global i8 0\n", **files})
    both = project.task("run", "a.ll", "--", "-passes=verify").check()
    assert "@unused = internal" in both.stdout
    assert both.stderr.endswith("one is loaded\ntwo is loaded\n")
    project.write({"toyforge.yaml": "toolchain: prebuilt\nproject: {opt: two}"})
    assert "one is loaded" not in project.task("run", "a.ll").check().stderr
    project.task("explore", "a.ll", "--pipeline", "verify").refused(2, "plugins are for LLVM")
