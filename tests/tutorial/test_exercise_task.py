"""`exercise`: the list, the texts, and how a check is shown."""

import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge

from toyforge.tutorial.exercises.catalog import list_exercises

NAMES = sorted(path.name for path in (ROOT / "exercises").iterdir())
DUMP = "toy/lib/Frontend/Dump.cpp"


@pytest.fixture
def own_tests(shared_checkout):
    """The folder for the tests of a new exercise, `mine`, on chapter 1."""
    with shared_checkout.restoring("exercises", "toy"):
        folder = shared_checkout / "exercises/mine"
        (folder / "tests").mkdir(parents=True)
        (folder / "exercise.yaml").write_text("chapter: 1\nteaches: nothing\n")
        yield folder / "tests"


def test_a_check_builds_only_what_the_tests_call_and_keeps_the_answer(shared_checkout, own_tests):
    def check():
        return shared_checkout("exercise", "mine", "--check")

    check().refused(1, "holds no test")
    (own_tests / "heading.toy").write_text(
        '# RUN: toyc -emit=ast -o - "%s" | FileCheck "%s"\n# CHECK: Mine:\ndef f() {}'
    )
    shared_checkout.edit(DUMP, '"Module:', '"Mine:')
    answer = (shared_checkout / DUMP).read_text()
    assert check().check().stdout == "ok     exercises/mine/tests/heading.toy\n1 passed, 0 failed\n"
    assert [path.name for path in shared_checkout.root.glob("build/trees/*/bin/*")] == ["toyc-chapter1"]
    assert (shared_checkout / DUMP).read_text() == answer

    shared_checkout.edit(DUMP, "#include", "#error mistake\n#include")
    assert check().refused(1, "Dump.cpp", "mistake").stdout == ""


def test_a_failure_is_cut_short_or_explained(shared_checkout, own_tests):
    (own_tests / "accepted.toy").write_text('# RUN: not toyc -emit=ast "%s" 2>&1 | cat\ndef main() {}\n')
    (own_tests / "long.toy").write_text("# RUN: sh -c 'seq 100 >&2; false'\n")
    (own_tests / "no-run-line.toy").write_text("def main() {}\n")
    (own_tests / "LOOPS.TOY").write_text("# RUN: sh -c 'while :; do sleep 1; done' | cat\n")
    shared_checkout.edit("exercises/mine/exercise.yaml", "\n", "\nseconds: 5\n")
    printed = shared_checkout("exercise", "mine", "--check").refused(1).stdout
    assert "toyc should end with an error status" in printed
    assert "  30\n  ... and 70 more lines\n" in printed
    assert "no 'RUN:' line" in printed
    assert "LOOPS.TOY:\n  $ sh -c 'while :; do sleep 1; done' | cat\n  It was stopped after 5 s." in printed
    assert printed.endswith("0 passed, 4 failed\n")

    shared_checkout("clean").check()
    assert not (shared_checkout / "build").exists()


def test_the_list_has_each_exercise_and_each_chapter_from_2_to_8():
    rows = [row.split() for row in toyforge("exercise").check().stdout.splitlines()[1:]]
    assert sorted(row[0] for row in rows) == NAMES
    assert {int(row[1]) for row in rows} == set(range(2, 9))


@pytest.mark.parametrize("program", [[sys.executable, "tasks.py"], [Path(sys.executable).with_name("invoke")]])
def test_the_name_and_the_hints_number_may_be_left_out(program):
    def printed(*words):
        return run(*program, "exercise", *words, cwd=ROOT).check().stdout

    assert "verifier" in printed()
    assert printed("fold") == (ROOT / "exercises/fold/task.md").read_text()
    assert printed("--solution", "fold") == (ROOT / "exercises/fold/solution.patch").read_text()
    assert printed("fold", "--hint").startswith("Hint 1 of 3: ")


def test_hints_come_one_at_a_time():
    assert {len(exercise.hints()) for exercise in list_exercises(ROOT)} == {3}
    hints = (ROOT / "exercises/fold/hints.md").read_text().split("## ")[1:]
    result = toyforge("exercise", "fold", "--hint", 2).check()
    assert result.stdout == f"Hint 2 of 3: {hints[1].strip()}\n"
    assert "--hint 3" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("flod", "Did you mean fold?"),
        ("../toy", "there is no exercise ../toy"),
        ("--check", "--check needs the name of an exercise"),
        ("fold --check --solution", "do not go together"),
        ("fold --hint 4", "are 1 to 3"),
        ("fold --hint 0", "there is no hint 0"),
        ("fold --hint two", "whole number"),
        ("fold --hint=", "--hint needs a value"),
        ("fold --container", "go with --check"),
        ("fold --check --toolchain prebuild", "Did you mean prebuilt"),
    ],
)
def test_a_wrong_call(arguments, words):
    assert toyforge("exercise", *arguments.split()).refused(2, words).stdout == ""


@pytest.mark.parametrize("before", [[], ["--check"]])
def test_the_names_complete(before):
    assert toyforge("--complete", "--", "toyforge", "exercise", *before, "").check().stdout.split() == NAMES
