"""Each exercise fails unsolved and with its likely mistakes, and passes solved; and the task that shows them."""

import re
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.checkout import Checkout
from support.harness import ROOT, run, toyforge
from support.wrong_answers import MISTAKES

NAMES = sorted(path.name for path in (ROOT / "exercises").iterdir())


def git_apply(checkout, patch, *flags):
    run("git", "apply", *flags, stdin=patch, cwd=checkout.root, env={"GIT_DIR": "/dev/null"}).check()


@pytest.fixture(scope="module")
def shared_checkout(tmp_path_factory, later_compilers):
    """One copy serves all exercises, so that each costs an incremental build."""
    return Checkout.copy_to(tmp_path_factory.mktemp("exercises") / "my clone")


@contextmanager
def solved(checkout, *names):
    """Apply these exercises' solutions until the block ends."""
    with ExitStack() as undoing:
        for name in names:
            patch = checkout("exercise", name, "--solution").check().stdout
            git_apply(checkout, patch)
            undoing.callback(git_apply, checkout, patch, "--reverse")
        yield checkout


@pytest.mark.parametrize("name", NAMES)
def test_it_fails_unsolved(later_compilers, name):
    result = toyforge("exercise", name, "--check").refused(1)
    assert re.search(rf"(?m)^exercises/{name}/tests/\S+:\n  \$ .*\n  \S", result.stdout)
    assert re.search(r"\d+ passed, [1-9]\d* failed\n\Z", result.stdout)


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_with_its_solution_alone(shared_checkout, name):
    count = len(list((ROOT / "exercises" / name / "tests").iterdir()))
    with solved(shared_checkout, name):
        assert shared_checkout("exercise", name, "--check").check().stdout.endswith(f"\n{count} passed, 0 failed\n")


def test_each_exercise_has_two_mistakes_or_more():
    assert [name for name in NAMES if sum(each.exercise == name for each in MISTAKES) < 2] == []


@pytest.fixture(scope="class")
def answers(shared_checkout):
    with solved(shared_checkout, *NAMES):
        yield shared_checkout


class TestWithAllSolutions:
    """These share one build, so that a mistake costs one compile and a link."""

    def test_they_go_together_and_break_no_chapter(self, answers):
        sources = [path for path in (answers / "toy").rglob("*") if path.suffix in (".cpp", ".h")]
        run(sys.executable, Path(sys.executable).with_name("clang-format"), "--dry-run", "--Werror", *sources).check()
        answers("test-examples").check()
        answers("test", "--path", "toy/test").check()
        for name in NAMES:
            answers("exercise", name, "--check").check()
        difference = "def main() { print([9, 7] - [4, 1]); }"
        assert answers("run", "-", "--chapter", 8, stdin=difference).check().stdout == "5.000000 6.000000 "

    @pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: f"{mistake.exercise} {mistake.what}")
    def test_a_likely_mistake_fails(self, answers, mistake):
        solution = (answers / mistake.file).read_text()
        answers.edit(mistake.file, mistake.right, mistake.wrong)
        try:
            result = answers("exercise", mistake.exercise, "--check").refused(1)
        finally:
            (answers / mistake.file).write_text(solution)
        assert tuple(re.findall(r"(?m)^FAILED .*/(.*)", result.stdout)) == mistake.caught_by, result.stderr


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
    (folder / "exercise.yaml").write_text("chapter: 1\nteaches: nothing\nseconds: 5\n")
    shared_checkout("exercise", "mine", "--check").refused(1, "holds no test")
    (folder / "tests/accepted.toy").write_text('# RUN: not toyc -emit=ast "%s" 2>&1 | cat\ndef main() {}\n')
    (folder / "tests/long.toy").write_text("# RUN: sh -c 'seq 100 >&2; false'\n")
    (folder / "tests/no-run-line.toy").write_text("def main() {}\n")
    (folder / "tests/LOOPS.TOY").write_text("# RUN: sh -c 'while :; do sleep 1; done' | cat\n")
    printed = shared_checkout("exercise", "mine", "--check").refused(1).stdout
    assert "toyc should end with an error status" in printed
    assert "  30\n  ... and 70 more lines\n" in printed
    assert "no 'RUN:' line" in printed
    assert "LOOPS.TOY:\n  $ sh -c 'while :; do sleep 1; done' | cat\n  It was stopped after 5 s." in printed
    assert printed.endswith("0 passed, 4 failed\n")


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
