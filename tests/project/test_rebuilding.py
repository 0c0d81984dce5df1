"""After any change a build gives what a fresh clone's would, and it does no more than it must."""

import os
import re
import signal
import tarfile

import pytest
from support.checkout import Checkout, compiles
from support.harness import ROOT, run, wait_until
from support.small_history import LONG_AGO
from support.tested_project import NO_COMPILER, WITH_C, FewLines, lit_suite

# A compiler, a reader and lit have their own uses for these, and a script may read them all the same.
READ_BY_A_SCRIPT = ("lib/a.cpp", "README.md", "test/a.test", ".config/a.h")


@pytest.fixture
def project(tmp_path, toolchain):
    return FewLines(tmp_path)


def test_a_step_runs_again_for_any_file_that_its_script_may_read(project):
    lists = """\
configure_file(configured.sh.in configured.sh)
add_custom_command(OUTPUT named COMMAND sh ROOT/list.sh > named)
add_custom_command(OUTPUT configured COMMAND sh configured.sh > configured)
add_custom_command(OUTPUT inside COMMAND sh list.sh > ${CMAKE_BINARY_DIR}/inside WORKING_DIRECTORY ROOT)
add_custom_target(lists ALL DEPENDS named configured inside)
"""
    files = {"list.sh": "cd ROOT; cat lib/* *.md test/*.test .config/*", "configured.sh.in": "sh ROOT/list.sh"}
    files |= lit_suite("test", {}) | dict.fromkeys([*READ_BY_A_SCRIPT, "lib/b.h"], "first\n")
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files}).build()

    def require_current():
        expected = run("sh", project.root / "list.sh").stdout
        assert [(project.tree / name).read_text() for name in ("named", "configured", "inside")] == [expected] * 3

    for name in READ_BY_A_SCRIPT:
        project.write({name: f"{name}\n"}).build()
        require_current()
    (project.root / "lib/b.h").unlink()
    project.build()
    require_current()


def test_cmake_runs_again_for_the_files_that_its_programs_have_read_and_for_no_other(project):
    lists = "execute_process(COMMAND sh ROOT/list.sh OUTPUT_FILE ${CMAKE_BINARY_DIR}/list)"
    files = {"list.sh": f"cd ROOT; cat {' '.join(READ_BY_A_SCRIPT)}", "lib/other.cpp": "", "notes.txt": ""}
    files |= lit_suite("test", {}) | dict.fromkeys(READ_BY_A_SCRIPT, "first\n")
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files}).build()
    for name in READ_BY_A_SCRIPT:
        project.write({name: f"{name}\n"}).build()
        assert name in (project.tree / "list").read_text()
    project.write({"lib/other.cpp": "int more;", "notes.txt": "more"}).build()
    assert "$ cmake" not in project.log


def test_an_ordinary_edit_compiles_one_source_beside_steps_of_every_kind(project):
    lists = """\
add_custom_command(OUTPUT made.h COMMAND sh ROOT/make.sh > made.h)
add_custom_command(OUTPUT listed COMMAND sh ROOT/listing.sh DEPFILE listed.d COMMENT Listing)
add_custom_command(OUTPUT copied COMMAND ${CMAKE_COMMAND} -E copy ROOT/data.txt copied COMMENT Copying)
add_custom_command(OUTPUT elsewhere COMMAND date > elsewhere COMMENT Dating)
add_custom_target(always ALL COMMAND sh ROOT/always.sh BYPRODUCTS always.h COMMENT Always)
include(ExternalProject)
ExternalProject_Add(packed URL ROOT/packed.tar CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")
add_executable(one one.c uses.c made.h listed copied elsewhere)
target_include_directories(one PRIVATE ${CMAKE_BINARY_DIR})
"""
    files = {
        "make.sh": 'echo "#define MADE $(grep -c MARK ROOT/one.c)"',
        "listing.sh": "touch listed; echo listed: ROOT/listing.sh > listed.d",
        "always.sh": "touch always.h",
        "one.c": "int one;\n",
        "uses.c": '#include "made.h"\nint main() { return MADE; }',
        "data.txt": "first",
    }
    project.write({"CMakeLists.txt": WITH_C + lists, **files})
    with tarfile.open(project.root / "packed.tar", "w") as archive:
        archive.add(project.root / "data.txt", "data.txt")
    project.build()

    assert compiles(project.write({"one.c": "int two;\n"}).build()) == 1
    assert [word for word in ("made.h", "Listing", "Copying", "Dating", "packed") if word in project.log] == ["made.h"]
    assert project.log.count("] Always") == 1
    project.build()
    assert re.findall(r"(?m)^\[.*\] (.*)", project.log) == ["Always"]
    assert compiles(project.write({"one.c": "int MARK;\n", "data.txt": "second"}).build()) == 2
    assert (run(project.tree / "one").status, (project.tree / "copied").read_text()) == (1, "second")


def test_files_that_are_read_through_a_built_program_or_the_assembler(project):
    lists = """\
add_executable(tool tool.c)
target_compile_definitions(tool PRIVATE NOTES="ROOT/notes.md")
add_custom_command(OUTPUT printed COMMAND tool > printed)
add_executable(one one.c printed)
"""
    files = {
        "tool.c": '#include <stdio.h>\nint main() { putchar(getc(fopen(NOTES, "r"))); }',
        "one.c": 'asm(".data\\nheld: .incbin \\"ROOT/notes.md\\"\\n.text");\n'
        "extern char held;\nint main() { return held; }",
    }
    project.write({"CMakeLists.txt": WITH_C + lists, **files})
    for text in "ab":
        project.write({"notes.md": text}).build()
        assert ((project.tree / "printed").read_text(), run(project.tree / "one").status) == (text, ord(text))


def test_a_script_that_writes_into_the_project_comes_to_rest(project):
    lists = "add_custom_command(OUTPUT stamp COMMAND sh ROOT/make.sh)\nadd_custom_target(made ALL DEPENDS stamp)"
    project.write({"CMakeLists.txt": NO_COMPILER + lists, "make.sh": "echo > ROOT/made.h; touch stamp", "made.h": "\n"})
    project.build()
    assert "changed during" not in project.write({"make.sh": "echo > ROOT/made.h; touch stamp\n"}).build().stderr
    project.build()
    assert "no work to do" in project.log


def test_contents_decide_in_a_hidden_folder_and_the_folders_of_tools_do_not_count(project):
    lists = "add_executable(one one.c)\ntarget_include_directories(one PRIVATE .first .second)"
    one = "#include <value.h>\nint main() { return VALUE; }"
    project.write({"CMakeLists.txt": WITH_C + lists, "one.c": one, ".second/value.h": "#define VALUE 1"}).build()
    for name, value in ((".second/value.h", 2), (".first/value.h", 3)):
        project.write({name: f"#define VALUE {value}"})
        os.utime(project.root / name, LONG_AGO)
        project.build()
        assert run(project.tree / "one").status == value
    project.write(dict.fromkeys([".git/index", ".cache/clangd/index/one.idx", ".ruff_cache/CACHEDIR.TAG"], "")).build()
    assert "$ cmake" not in project.log


def test_a_program_that_was_renamed_passes_no_test(project):
    lists = WITH_C + "add_executable(NAME one.c)\nenable_testing()\nadd_test(NAME runs COMMAND sh -c ./old)\n"
    project.write({"CMakeLists.txt": lists.replace("(NAME one", "(old one"), "one.c": "int main() {}"})
    assert project.test().cases["passed"] == ["runs"]
    assert project.write({"CMakeLists.txt": lists.replace("(NAME one", "(new one")}).test().cases["failed"] == ["runs"]


def test_a_presets_environment_outlasts_the_first_build(project):
    lists = """\
add_custom_command(OUTPUT made COMMAND printenv MOOD > made DEPENDS ROOT/input)
add_custom_target(check COMMAND sh -c [[test "$(cat made) $MOOD" = "good good"]] DEPENDS made VERBATIM)
"""
    preset = '{"version": 3, "configurePresets": [{"name": "dev", "environment": {"MOOD": "good"}}]}'
    project.write({"CMakeLists.txt": NO_COMPILER + lists, "CMakePresets.json": preset, "input": ""})
    assert project.settings("preset: dev").test().cases["passed"] == ["check"]
    assert project.write({"input": "more"}).test().cases["passed"] == ["check"]


def test_an_included_td_file_counts_under_an_old_cmake_and_cmake_has_no_warning(project):
    lists = """\
cmake_minimum_required(VERSION 3.13.4)
project(few C CXX)
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(HandleLLVMOptions)
set(LLVM_TARGET_DEFINITIONS all.td)
mlir_tablegen(records.txt -print-records)
add_custom_target(records ALL DEPENDS records.txt)
"""
    project.write({"CMakeLists.txt": lists, "all.td": 'include "far/away/one.td"\n', "a.cpp": ""})
    for name in ("First", "Second"):
        project.write({"far/away/one.td": f"def {name};"}).build()
        assert f"def {name} " in (project.tree / "records.txt").read_text()
        assert "CMP0219" not in project.log
    project.write({"a.cpp": "int more;"}).build()
    assert "no work to do" in project.log


def test_configuring_again_keeps_what_is_still_right_and_a_failure_to_do_so_loses_nothing(project):
    lists = WITH_C + "configure_file(in.h configured/out.h)\nadd_executable(one one.c)\n"
    lists += "include_directories(${CMAKE_BINARY_DIR})\n"
    one = '#include "configured/out.h"\nint main() {}'
    project.write({"CMakeLists.txt": lists, "in.h": "", "one.c": one}).build()
    made = (project.tree / "one").stat().st_mtime_ns
    project.write({"CMakeLists.txt": lists + "typo()"}).task("build").refused(1, "typo")
    project.write({"CMakeLists.txt": lists, "notes.txt": "", "unused.h": ""}).build()
    assert (project.tree / "one").stat().st_mtime_ns == made
    project.write({"one.c": one + "\n"}).build()
    assert "$ cmake" not in project.log


def test_nothing_stays_of_a_run_of_cmake_that_was_killed(project):
    project.write({"CMakeLists.txt": NO_COMPILER}).build()
    slow = "file(TOUCH ${CMAKE_BINARY_DIR}/half.h)\nexecute_process(COMMAND sleep 999)"
    project.write({"CMakeLists.txt": NO_COMPILER + slow})
    build = Checkout(ROOT).start("build", cwd=project.root)
    wait_until((project.tree / "half.h").exists, "CMake has written it")
    os.killpg(build.pid, signal.SIGKILL)
    build.communicate()
    project.write({"CMakeLists.txt": NO_COMPILER}).build()
    assert not (project.tree / "half.h").exists()
