"""The tutorial's pages and the how-tos, followed to the letter."""

import re
import sys

import pytest
from support.checkout import Checkout
from support.harness import ROOT, require, run, toyforge

from toyforge.tutorial.generator.trees import Generator

DOCS = ROOT / "docs"
CHAPTERS = sorted((DOCS / "chapters").glob("*.md"))


def section(page, title):
    return (DOCS / page).read_text().partition(f"\n## {title}")[2].partition("\n## ")[0]


def follow(text, root):
    """Apply each diff, and run each `$ command`. Expect the lines under a command, where `...` stands for any."""
    blocks = re.findall(r"(?ms)^```(diff|console)\n(.*?)^```", text)
    assert blocks
    for kind, block in blocks:
        if kind == "diff":
            run("git", "apply", stdin=block, cwd=root, env={"GIT_DIR": "/dev/null"}).check()
        for command, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", block):
            result = run("sh", "-c", command, cwd=root, env={"TOY_VENV": str(ROOT / ".venv")})
            printed = result.stdout + result.stderr
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.search(pattern, " ".join(printed.split())), f"{command}\n{printed}"
            assert bool(result.status) == ("error:" in shown or "crashed" in shown), f"{command}\n{printed}"


@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapters_commands(compilers, page, request):
    if int(page.name[0]) > 7:
        request.getfixturevalue("later_compilers")
    follow(page.read_text(), ROOT)
    for script in re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text()):
        run(sys.executable, "-c", script, cwd=ROOT).check()


@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapter_has_the_files_and_names_that_its_page_gives(page):
    files = Generator(ROOT / "toy").project(int(page.name[0]))
    text = page.read_text()
    listed = re.findall(r"(?m)^\d\. `(.*?)`", text)
    assert listed
    assert set(listed) <= set(files)
    for there, here, file in re.findall(r"(?m)^\| (.*?) \| (.*?) ?\| `(.*?)` \|$", text):
        for name in re.findall("`(.*?)`", there if here == "the same" else here):
            assert name in files[file].text, file
        assert file in files


def test_how_to_read_the_source():
    follow(section("tutorial.md", "How to read"), ROOT)


def test_the_section_on_the_exercises(compilers):
    follow(section("tutorial.md", "Exercises"), ROOT)


def test_each_exercise_is_named_on_its_chapters_page():
    for row in toyforge("exercise").check().stdout.splitlines()[1:]:
        name, chapter = row.split()[:2]
        assert f"`./inv exercise {name}`" in CHAPTERS[int(chapter) - 1].read_text()


@pytest.mark.parametrize("title", ["Add an operation", "Add a pass"])
def test_changing_the_compiler(checkout, title):
    follow(section("extending.md", title), checkout.root)


def test_finding_a_crash(tmp_path):
    require("gdb")
    follow(section("extending.md", "Find a crash"), Checkout.copy_to(tmp_path / "no-space").root)


def test_the_how_to_for_one_pass(compilers):
    script = re.search(r"(?s)```sh\n(.*?)```", section("how-to.md", "Run one pass"))[1]
    assert "toy.mul %2, %2 : tensor<2x3xf64>" in run("sh", "-ec", script, cwd=ROOT).check().stdout


def test_the_how_to_for_mlir_runner(compilers, prebuilt):
    script = re.search(r"(?s)```sh\n(.*?)```", section("how-to.md", "Run a program with `mlir-runner`"))[1]
    printed = run("sh", "-ec", script, cwd=ROOT, env={"TOYFORGE_TOOLCHAIN": "prebuilt"}).check().stdout
    values = (ROOT / "examples/transpose/values.ch6.txt").read_text()
    # The status and the values go through two buffers, so in a pipe either may come first.
    assert printed in (f"{values}0\n", f"0\n{values}")
