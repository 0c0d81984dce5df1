"""The tutorial's pages and the how-tos, followed to the letter."""

import re
import sys

import pytest
from support.checkout import Checkout
from support.harness import ROOT, require, run

from toyforge.tutorial.exercises.catalog import list_exercises
from toyforge.tutorial.generator.trees import Generator

DOCS = ROOT / "docs"
CHAPTERS = sorted((DOCS / "chapters").glob("*.md"))
CHANGES = [("extending.md", "Add an operation"), ("extending.md", "Add a pass"), ("debugging.md", "From a crash")]
HERE = Checkout(ROOT)


@pytest.fixture(scope="module")
def generator():
    return Generator(ROOT / "toy")


@pytest.fixture(scope="module")
def clone(tmp_path_factory, compilers):
    """For the pages that write files. Its path has no space, for which LLVM's stack traces would lack their lines."""
    return Checkout.copy_to(tmp_path_factory.mktemp("pages") / "clone")


def section(page, title):
    return (DOCS / page).read_text().partition(f"\n## {title}")[2].partition("\n## ")[0]


def blocks(text, *kinds):
    """Return the kind and the text of each block of code of these kinds."""
    return re.findall(rf"(?ms)^```({'|'.join(kinds)})\n(.*?)^```", text)


def follow(text, checkout):
    """Apply each diff, and run each `$ command`. Expect the lines under a command, where `...` stands for any."""
    steps = blocks(text, "diff", "console")
    assert steps
    for kind, block in steps:
        if kind == "diff":
            checkout.apply(block)
        for command, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", block):
            result = checkout.shell(command)
            printed = result.stdout + result.stderr
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.search(pattern, " ".join(printed.split())), f"{command}\n{printed}"
            assert bool(result.status) == ("error:" in shown or "crashed" in shown), f"{command}\n{printed}"


@pytest.mark.slow
@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapters_commands(clone, page, request):
    if int(page.name[0]) > 7:
        request.getfixturevalue("later_compilers")
    follow(page.read_text(), clone)
    for _, script in blocks(page.read_text(), "python"):
        run(sys.executable, "-c", script, cwd=clone.root).check()


@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapter_has_the_files_and_names_that_its_page_gives(generator, page):
    files = generator.project(int(page.name[0]))
    text = page.read_text()
    listed = re.findall(r"(?m)^\d\. `(.*?)`", text)
    assert listed
    assert set(listed) <= set(files)
    for there, here, file in re.findall(r"(?m)^\| (.*?) \| (.*?) ?\| `(.*?)` \|$", text):
        for name in re.findall("`(.*?)`", there if here == "the same" else here):
            assert name in files[file].text, file
        assert file in files


def test_how_to_read_the_source():
    follow(section("tutorial.md", "How to read"), HERE)


def test_the_section_on_the_exercises(compilers):
    follow(section("tutorial.md", "Exercises"), HERE)


def test_each_exercise_is_named_on_its_chapters_page():
    for exercise in list_exercises(ROOT):
        assert f"`./inv exercise {exercise.name}`" in CHAPTERS[exercise.chapter - 1].read_text()


@pytest.mark.parametrize(("page", "title"), CHANGES)
def test_the_diffs_for_changing_the_compiler_apply(checkout, page, title):
    diffs = blocks(section(page, title), "diff")
    assert diffs
    for _, diff in diffs:
        checkout.apply(diff)


@pytest.mark.slow
@pytest.mark.parametrize(("page", "title"), CHANGES)
def test_changing_the_compiler(clone, page, title):
    text = section(page, title)
    if "-- gdb" in text:
        require("gdb")
    with clone.restoring("toy"):
        follow(text, clone)


def test_the_how_to_for_one_pass(compilers):
    ((_, script),) = blocks(section("how-to.md", "Run one pass"), "sh")
    assert "toy.mul %2, %2 : tensor<2x3xf64>" in HERE.shell(script, "-e").check().stdout


def test_the_how_to_for_mlir_runner(compilers, prebuilt):
    ((_, script),) = blocks(section("how-to.md", "Run a program with `mlir-runner`"), "sh")
    printed = HERE.shell(script, "-e", env={"TOYFORGE_TOOLCHAIN": "prebuilt"}).check().stdout
    values = (ROOT / "examples/transpose/values.ch6.txt").read_text()
    # The status and the values go through two buffers, so in a pipe either may come first.
    assert printed in (f"{values}0\n", f"0\n{values}")
