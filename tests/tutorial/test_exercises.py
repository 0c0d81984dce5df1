"""Each exercise fails unsolved and with its likely mistakes, and passes solved."""

import os
import re
import sys
from itertools import zip_longest
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge
from support.wrong_answers import MISTAKES, SCHEDULE

NAMES = sorted(path.name for path in (ROOT / "exercises").iterdir())
MISTAKES_OF = {name: [each for each in MISTAKES if each.exercise == name] for name in NAMES}
# A round has one mistake for each exercise, so that they share one build.
ROUNDS = [list(filter(None, mistakes)) for mistakes in zip_longest(*MISTAKES_OF.values())]


def solution(name):
    return (ROOT / "exercises" / name / "solution.patch").read_text()


def solve(checkout, names):
    for name in names:
        checkout.apply(solution(name))
    return checkout


def assert_passes(checkout, name):
    count = len(list((ROOT / "exercises" / name / "tests").iterdir()))
    result = checkout("exercise", name, "--check").check()
    assert result.stdout.endswith(f"\n{count} passed, 0 failed\n")
    assert "warning" not in result.stderr


def test_the_solutions_apply_alone_and_in_either_order_and_are_formatted(checkout):
    for name in NAMES:
        checkout.apply(solution(name), "--check")
    with checkout.restoring("toy", "exercises"):
        solve(checkout, reversed(NAMES))
    solve(checkout, NAMES)
    edited = {file for name in NAMES for file in re.findall(r"(?m)^\+\+\+ b/(\S+\.(?:cpp|h))$", solution(name))}
    clang_format = Path(sys.executable).with_name("clang-format")
    run(sys.executable, clang_format, "--dry-run", "--Werror", *edited, cwd=checkout.root).check()


def test_each_exercise_has_two_mistakes_or_more_that_fit_its_solution(checkout):
    assert [name for name in NAMES if len(MISTAKES_OF[name]) < 2] == []
    solve(checkout, NAMES)
    assert [each.what for each in MISTAKES if each.right not in (checkout / each.file).read_text()] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_it_fails_unsolved(later_compilers, name):
    result = toyforge("exercise", name, "--check").refused(1)
    assert re.search(rf"(?m)^exercises/{name}/tests/\S+:\n  \$ .*\n  \S", result.stdout)
    assert re.search(r"\d+ passed, [1-9]\d* failed\n\Z", result.stdout)


@pytest.fixture(scope="class")
def solved(shared_checkout, later_compilers):
    with shared_checkout.restoring("toy", "exercises"):
        yield solve(shared_checkout, NAMES)


@pytest.mark.slow
class TestWithAllSolutions:
    @pytest.mark.parametrize("name", NAMES)
    def test_it_passes(self, solved, name):
        assert_passes(solved, name)

    def test_no_chapter_is_broken(self, solved):
        solved("test-examples").check()
        solved("test", "--path", "toy/test").check()
        difference = "def main() { print([9, 7] - [4, 1]); }"
        assert solved("run", "-", "--chapter", 8, stdin=difference).check().stdout.split() == ["5.000000", "6.000000"]

    @pytest.mark.parametrize("mistakes", ROUNDS)
    def test_each_likely_mistake_fails_the_tests_that_are_meant_for_it(self, solved, mistakes):
        def failed_tests(exercise):
            result = solved("exercise", exercise, "--check")
            assert result.stdout, result.stderr
            return tuple(re.findall(r"(?m)^FAILED .*/(.*)", result.stdout))

        with solved.restoring("toy", "exercises"):
            for mistake in mistakes:
                solved.edit(mistake.file, mistake.right, mistake.wrong)
            caught = {f"{each.exercise} {each.what}": failed_tests(each.exercise) for each in mistakes}
        assert caught == {f"{each.exercise} {each.what}": each.caught_by for each in mistakes}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES if os.environ.get("TOY_TEST_EACH_SOLUTION") else ["rewrite-rule", "schedule"])
def test_it_passes_with_its_solution_alone(shared_checkout, later_compilers, name):
    """Most solutions rebuild all of chapter 7. After changing one, set TOY_TEST_EACH_SOLUTION=1 to try them all."""
    with shared_checkout.restoring("toy", "exercises"):
        assert_passes(solve(shared_checkout, [name]), name)


@pytest.mark.slow
def test_a_wrong_schedule_is_shown_what_it_left_behind(shared_checkout, later_compilers):
    with shared_checkout.restoring("toy", "exercises"):
        solve(shared_checkout, ["schedule"]).edit(SCHEDULE, "transform.apply_dce", "// transform.apply_dce")
        assert "excluded string found" in shared_checkout("exercise", "schedule", "--check").refused(1).stdout
