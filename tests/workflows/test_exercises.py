"""Each exercise fails unsolved and passes solved, and the task that shows them."""

import re
import sys
from pathlib import Path

import pytest
from support.checkout import Checkout
from support.harness import ROOT, run, toyforge

NAMES = sorted(path.name for path in (ROOT / "exercises").iterdir())


def git_apply(checkout, patch, *flags):
    run("git", "apply", *flags, stdin=patch, cwd=checkout.root, env={"GIT_DIR": "/dev/null"}).check()


@pytest.fixture(scope="module")
def shared_checkout(tmp_path_factory, later_compilers):
    """One copy serves all exercises, so that each costs an incremental build."""
    return Checkout.copy_to(tmp_path_factory.mktemp("exercises") / "my clone")


@pytest.fixture
def solve(shared_checkout):
    """Apply an exercise's solution to the shared copy, until the test ends."""
    applied = []

    def apply(name):
        patch = shared_checkout("exercise", name, "--solution").check().stdout
        git_apply(shared_checkout, patch)
        applied.append(patch)

    yield apply
    for patch in reversed(applied):
        git_apply(shared_checkout, patch, "--reverse")


@pytest.mark.parametrize("name", NAMES)
def test_it_fails_unsolved(later_compilers, name):
    result = toyforge("exercise", name, "--check").refused(1)
    assert re.search(rf"(?m)^exercises/{name}/tests/\S+:\n  \$ .*\n  \S", result.stdout)
    assert re.search(r"\d+ passed, [1-9]\d* failed\n\Z", result.stdout)


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_with_its_solution_alone(shared_checkout, solve, name):
    solve(name)
    count = len(list((ROOT / "exercises" / name / "tests").iterdir()))
    assert shared_checkout("exercise", name, "--check").check().stdout.endswith(f"\n{count} passed, 0 failed\n")


def test_a_schedule_that_leaves_the_whole_product_behind_fails(shared_checkout, solve):
    solve("schedule")
    answer = shared_checkout / "exercises/schedule/fuse.mlir"
    solution = answer.read_text()
    answer.write_text(solution.replace("transform.apply_dce", "// transform.apply_dce"))
    result = shared_checkout("exercise", "schedule", "--check")
    answer.write_text(solution)
    assert "excluded string found" in result.refused(1).stdout
    assert result.stdout.endswith("1 passed, 1 failed\n")


def test_the_solutions_go_together_and_break_no_chapter(shared_checkout, solve):
    for name in NAMES:
        solve(name)
    sources = [path for path in (shared_checkout / "toy").rglob("*") if path.suffix in (".cpp", ".h")]
    run(sys.executable, Path(sys.executable).with_name("clang-format"), "--dry-run", "--Werror", *sources).check()
    shared_checkout("test-examples").check()
    shared_checkout("test", "--path", "toy/test").check()
    for name in NAMES:
        shared_checkout("exercise", name, "--check").check()
    difference = "def main() { print([9, 7] - [4, 1]); }"
    assert shared_checkout("run", "-", "--chapter", 8, stdin=difference).check().stdout == "5.000000 6.000000 "


def test_the_solutions_apply_in_the_other_order_too(checkout):
    for name in reversed(NAMES):
        git_apply(checkout, (ROOT / "exercises" / name / "solution.patch").read_text())
    assert "def RowsOp" in (checkout / "toy/include/toy/Dialect/Ops.td").read_text()


def test_a_check_builds_only_what_the_tests_call_and_keeps_the_answer(checkout):
    checkout.edit("toy/lib/Pipelines/Pipelines.cpp", "using namespace mlir;", "using namespace mlir; // Mine.")
    answer = (checkout / "toy/lib/Pipelines/Pipelines.cpp").read_text()
    checkout("exercise", "rewrite-rule", "--check").refused(1)
    checkout("exercise", "rewrite-rule", "--solution").check()
    assert [path.name for path in checkout.root.glob("build/trees/*/bin/*")] == ["toyc-chapter3"]
    assert (checkout / "toy/lib/Pipelines/Pipelines.cpp").read_text() == answer

    checkout.edit("toy/lib/Pipelines/Pipelines.cpp", "// Mine.", "mistake")
    assert checkout("exercise", "rewrite-rule", "--check").refused(1, "Pipelines.cpp", "mistake").stdout == ""
    checkout("clean").check()
    assert not (checkout / "build").exists()


def test_a_failure_is_cut_short_or_explained(shared_checkout):
    folder = shared_checkout / "exercises/mine"
    (folder / "tests").mkdir(parents=True)
    (folder / "exercise.yaml").write_text("chapter: 1\nteaches: nothing\n")
    shared_checkout("exercise", "mine", "--check").refused(1, "holds no test")
    (folder / "tests/accepted.toy").write_text('# RUN: not toyc -emit=ast "%s" 2>&1 | cat\ndef main() {}\n')
    (folder / "tests/long.toy").write_text("# RUN: sh -c 'seq 100 >&2; false'\n")
    (folder / "tests/no-run-line.toy").write_text("def main() {}\n")
    printed = shared_checkout("exercise", "mine", "--check").refused(1).stdout
    assert "toyc should end with an error status" in printed
    assert "  30\n  ... and 70 more lines\n" in printed
    assert "no 'RUN:' line" in printed
    assert printed.endswith("0 passed, 3 failed\n")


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
    assert printed("fold", "--hint") == printed("fold", "--hint", "1")


@pytest.mark.parametrize("name", NAMES)
def test_hints_come_one_at_a_time(name):
    hints = (ROOT / "exercises" / name / "hints.md").read_text().split("## ")[1:]
    result = toyforge("exercise", name, "--hint", 2).check()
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
