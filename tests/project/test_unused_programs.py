"""Chosen tests get only the links that they need, and never a result from an outdated program."""

import pytest
from support.harness import run
from support.tested_project import WITH_C, FewLines, lit_suite

LISTS = f"""{WITH_C}\
add_library(value value.c)
add_library(shared SHARED shared.c)
set_target_properties(shared PROPERTIES VERSION 1)
target_link_libraries(shared PRIVATE value)
set_target_properties(value PROPERTIES POSITION_INDEPENDENT_CODE ON)
foreach(name first second)
  add_executable(${{name}} main.c)
  target_link_libraries(${{name}} value)
endforeach()
add_executable(third through.c)
target_link_libraries(third shared)
"""
CHOSEN = ("--path", "test/a.test")


def with_value(project, number):
    return project.write({"value.c": f"int value(void) {{ return {number}; }}\n"})


def with_test(project, program):
    """The test passes if the program ends with status 0. Its own text does not name the program."""
    return project.write({"run.sh": f"exec ROOT/build/trees/*/{program}\n"})


@pytest.fixture
def few(tmp_path):
    """The chosen test has run `first` once."""
    sources = {
        "CMakeLists.txt": LISTS,
        "main.c": "int value(void);\nint main(void) { return value(); }\n",
        "shared.c": "int value(void);\nint shared(void) { return value(); }\n",
        "through.c": "int shared(void);\nint main(void) { return shared(); }\n",
    }
    project = FewLines(tmp_path / "few").write(sources | lit_suite("test", {"a": "RUN: sh ROOT/run.sh"}))
    assert with_test(with_value(project, 0), "first").test(*CHOSEN).cases["passed"] == ["a.test"]
    return project


def statuses(project):
    return [run(project.tree / name).status for name in ("first", "second", "third")]


def test_only_what_the_test_runs_is_linked_until_the_next_build(few):
    outcome = with_value(few, 3).test(*CHOSEN)
    assert (outcome.cases["failed"], outcome.ran, statuses(few)) == (["a.test"], ["test/a"], [3, 0, 0])
    assert "do not use them: libshared.so, second, third" in outcome.result.stderr
    few.build()
    assert statuses(few) == [3, 3, 3]


@pytest.mark.parametrize("program", ["second", "third"])
def test_a_pass_with_an_outdated_program_does_not_count(few, program):
    outcome = with_test(with_value(few, 3), program).test(*CHOSEN)
    assert (outcome.cases["passed"], outcome.cases["failed"], outcome.ran) == ([], ["a.test"], ["test/a"] * 2)
    outcome = with_value(few, 0).test(*CHOSEN)
    assert (outcome.cases["passed"], outcome.ran, run(few.tree / "first").status) == (["a.test"], ["test/a"], 3)


@pytest.mark.parametrize(
    "copying",
    [
        "add_custom_command(TARGET second POST_BUILD COMMAND cp second copy)",
        "add_custom_target(copying ALL COMMAND cp $<TARGET_FILE:second> copy DEPENDS second)",
    ],
)
def test_a_program_that_the_build_copies_is_linked(few, copying):
    few.write({"CMakeLists.txt": LISTS + copying, "run.sh": "ROOT/build/trees/*/first; ROOT/build/trees/*/copy\n"})
    assert few.test(*CHOSEN).cases["passed"] == ["a.test"]
    assert with_value(few, 3).test(*CHOSEN).cases["failed"] == ["a.test"]


def test_all_tests_get_all_programs(few):
    assert few.test().cases["passed"] == ["a.test"]
    with_value(few, 3).test()
    assert statuses(few) == [3, 3, 3]
