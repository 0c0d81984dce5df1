"""GoogleTest's tests count one by one, and run once, however a project registers them."""

from pathlib import Path

import pytest
from support.harness import unavailable
from support.tested_project import FewLines

_SOURCE = """\
#include <gtest/gtest.h>
extern "C" char *program_invocation_short_name;
static void note(const char *test) {
  FILE *file = fopen("ROOT/ran", "a");
  fprintf(file, "%s:%s\\n", program_invocation_short_name, test);
  fclose(file);
}
TEST(Sum, ok1) { note("ok1"); }
TEST(Sum, Last) {
  note("Last");
  if (getenv("LEAVE")) exit(0);
  EXPECT_FALSE(getenv("FAIL")) << "\\xef\\xbf\\xbf\\xff";
}
TEST(Sum, Skips) { GTEST_SKIP(); }
TEST(Sum, DISABLED_Off) { note("Off"); }
"""
_LISTS = """\
cmake_minimum_required(VERSION 3.20)
project(few C CXX)
set(CMAKE_CXX_STANDARD 17)
enable_testing()
include(GoogleTest)
add_library(tests OBJECT sum.cpp)
foreach(name discovered whole targeted scripted ByLit unregistered)
  add_executable(${name} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tests>)
  target_link_libraries(${name} gtest_main gtest pthread)
endforeach()
gtest_discover_tests(discovered)
add_test(NAME again COMMAND discovered)
add_test(NAME all-of-it COMMAND whole)
add_custom_target(check-units COMMAND targeted COMMAND whole)
add_custom_target(check-script COMMAND sh -c "$0 || true" $<TARGET_FILE:scripted> VERBATIM)
configure_file(site.in unit/lit.site.cfg.py)

add_executable(tool tool.c)
target_link_libraries(tool gtest)
add_executable(plain EXCLUDE_FROM_ALL tool.c)
add_test(NAME plain COMMAND plain)
add_custom_target(generate COMMAND tool)
add_custom_target(check-output COMMAND tool > output COMMAND git diff --exit-code output ROOT/expected)
"""
_SITE = """\
import lit.formats
config.name = "unit"
config.test_format = lit.formats.GoogleTest(".", "ByLit")
config.test_source_root = "@CMAKE_BINARY_DIR@"
config.excludes = ["unit", "CMakeFiles"]
"""
PROGRAMS = ["ByLit", "discovered", "scripted", "targeted", "unregistered", "whole"]


@pytest.fixture(scope="module")
def project(tmp_path_factory, toolchain):
    if not Path("/usr/include/gtest/gtest.h").exists():
        unavailable("libgtest-dev is not installed")
    files = {"CMakeLists.txt": _LISTS, "sum.cpp": _SOURCE, "site.in": _SITE, "tool.c": "int main() {}", "expected": ""}
    return FewLines(tmp_path_factory.mktemp("gtest")).write(files)


def test_each_test_runs_once(project):
    outcome = project.test()
    assert outcome.ran == [f"{program}:{test}" for program in PROGRAMS for test in ("Last", "ok1")]
    assert outcome.cases["passed"] == [*["Sum.Last"] * 6, *["Sum.ok1"] * 6, "check-output", "plain"]
    assert (outcome.cases["failed"], len(outcome.cases["skipped"])) == ([], 12)


def test_a_failure_counts_once_and_an_early_exit_is_one(project):
    assert project.test(env={"FAIL": "1"}).cases["failed"] == ["Sum.Last"] * 6
    left = project.test("--select", "^(discovered|targeted|unregistered) ::", env={"LEAVE": "1"})
    assert len(left.cases["failed"]) == 3


def test_choosing_tests(project):
    outcome = project.test("--select", r"ok\d$", "--path", "sum.cpp")
    assert (outcome.ran, outcome.cases["passed"]) == ([f"{program}:ok1" for program in PROGRAMS], ["Sum.ok1"] * 6)
    assert project.test("--path", "tool.c").cases == {"passed": ["check-output", "plain"], "failed": [], "skipped": []}


def test_a_program_outside_the_default_targets_is_built_anew(project):
    project.test("--select", "plain").result.check()
    project.write({"tool.c": "int main() { return 1; }"})
    try:
        assert project.test("--select", "plain").cases["failed"] == ["plain"]
    finally:
        project.write({"tool.c": "int main() {}"})


def test_an_edit_links_no_other_program_for_the_sake_of_its_discovered_tests(project):
    project.task("build", "--target", "discovered").check()
    project.write({"tool.c": "int main() { return 0; }"})
    project.task("build", "--target", "discovered").check()
    assert "no work to do" in project.log


def test_git_diff_may_judge_a_programs_output(project):
    project.write({"expected": "more"})
    try:
        assert project.test("--select", "check-output").cases["failed"] == ["check-output"]
    finally:
        project.write({"expected": ""})
