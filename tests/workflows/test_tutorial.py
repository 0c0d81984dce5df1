"""docs/tutorial.md, followed to the letter in a copy."""

import re

from support.harness import ROOT, run

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
TOUR, EXERCISE = TUTORIAL.split("## Exercise")


def follow(text, root):
    """Run each `$ command` of the console blocks, and expect the lines under it, where `...` stands for any."""
    steps = re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |^```)", text)
    assert steps
    for command, shown in steps:
        result = run("sh", "-c", command, cwd=root, env={"TOY_VENV": str(ROOT / ".venv")})
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.search(pattern, " ".join((result.stdout + result.stderr).split())), result.stdout + result.stderr
        assert result.status == ("error:" in shown)


def test_the_tour(compilers):
    follow(TOUR, ROOT)


def test_the_how_to_for_one_pass(compilers):
    section = (ROOT / "docs/how-to.md").read_text().partition("## Run one pass")[2]
    text = run("sh", "-ec", re.search(r"(?s)```sh\n(.*?)```", section)[1], cwd=ROOT).check().stdout
    assert "toy.mul %2, %2 : tensor<2x3xf64>" in text


def test_the_exercise_works_from_chapter_2_on_and_breaks_no_example(checkout):
    solution = "".join(re.findall(r"(?s)```diff\n(.*?)```", EXERCISE))
    run("git", "apply", stdin=solution, cwd=checkout.root, env={"GIT_DIR": "/dev/null"}).check()
    follow(EXERCISE, checkout.root)
    program = "def gap(a, b) { return a - b; } def main() { print(gap([9, 7], [4, 1]) - [1, 1] - [2, 2]); }"
    for chapter, words in [(2, "toy.sub"), (3, "toy.sub"), (4, "toy.sub"), (5, "arith.subf"), (6, "2.0"), (7, "3.0")]:
        assert (
            words
            in checkout("run", "-", "--chapter", chapter, *["--opt"] * (chapter > 2), stdin=program).check().stdout
        )
    assert checkout("run", "-", stdin=program).stdout == "2.000000 3.000000 "


def test_the_how_to_for_mlir_runner(compilers, prebuilt):
    section = (ROOT / "docs/how-to.md").read_text().partition("## Run a program with `mlir-runner`")[2]
    script = re.search(r"(?s)```sh\n(.*?)```", section)[1]
    printed = run("sh", "-ec", script, cwd=ROOT, env={"TOYFORGE_TOOLCHAIN": "prebuilt"}).check().stdout
    values = (ROOT / "examples/transpose/values.ch6.txt").read_text()
    # The status and the values go through two buffers, so in a pipe either may come first.
    assert printed in (f"{values}0\n", f"0\n{values}")
