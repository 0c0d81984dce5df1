"""The generator's short cut must never keep what a full run would change."""

import shutil
import sys

import pytest
from support.harness import run
from support.toy_source import copy_of_toy

from toyforge.tutorial.generator import outline
from toyforge.tutorial.generator.shared_build import write_targets
from toyforge.tutorial.generator.trees import Generator

LEXER = "toy/lib/Frontend/Lexer.cpp"
RULES = "toy/include/toy/Dialect/Canonicalize.td"

# Each of these changes what is compiled, or how.
CHANGES = {
    "include": lambda copy: copy.edit(LEXER, "\n\n", '\n#include "toy/Frontend/AST.h"\n'),
    "condition": lambda copy: copy.edit(LEXER, "\n\n", "\n//% if structs\nint later;\n//% endif\n"),
    "variant": lambda copy: copy.edit("toy/tools/toyc.cpp", "What to show", "Stage"),
    "mark": lambda copy: copy.edit(RULES, "\n\n", "\n//% without llvm, leave out: TypesAreIdentical\n"),
    "catalog": lambda copy: copy.edit("toy/chapters.yaml", "[MLIRTransforms]", "[MLIRTransforms, MLIRIR]"),
    "file": lambda copy: (copy / "toy/lib/Frontend/Mine.cpp").touch(),
    "script": lambda copy: (copy / "toy/include/toy/Native/Mine.mlir").touch(),
    "folder": lambda copy: (copy / "toy/lib/Frontend/Mine").mkdir(),
    "removal": lambda copy: (copy / "toy/lib/Frontend/Dump.cpp").unlink(),
}


def change_a_template(checkout):
    checkout.edit("toyforge/tutorial/generator/templates/targets.cmake.jinja", "Generated", "Made")


def generate(checkout):
    """Run the generator as CMake does. Python then lists its imports on stderr."""
    folder = checkout / "out"
    argv = [sys.executable, "-m", "toyforge.tutorial.generator", checkout / "toy", folder / "src", folder, "--targets"]
    return run(*argv, cwd=checkout.root, env={"PYTHONPROFILEIMPORTTIME": "1"})


def did_full_run(checkout):
    return "jinja2" in generate(checkout).check().stderr


def products(copy):
    """The outline's own record is left out, since it holds the times of the others."""
    return {
        path: path.read_bytes() for path in (copy / "out").rglob("*") if path.is_file() and path.suffix != ".sha256"
    }


def products_of_a_full_run(copy):
    write_targets(Generator(copy / "toy"), copy / "out")
    return products(copy)


def products_of_the_command(checkout):
    generate(checkout).check()
    return products(checkout)


def test_an_ordinary_edit_takes_the_short_cut_and_a_new_generator_does_not(checkout):
    assert did_full_run(checkout)
    checkout.edit(LEXER, "++line", "line += 1")
    checkout.edit("toy/include/toy/Native/Schedule.mlir", "[256, 512]", "[128, 512]")
    (checkout / f"{LEXER}~").symlink_to("nowhere")
    assert not did_full_run(checkout)
    change_a_template(checkout)
    assert did_full_run(checkout)


@pytest.mark.parametrize("name", CHANGES)
def test_any_other_change_ends_the_short_cut(tmp_path, name):
    copy = copy_of_toy(tmp_path)
    outline.record(outline.of_sources(copy / "toy"), tmp_path)
    assert outline.is_recorded(copy / "toy", tmp_path)
    CHANGES[name](copy)
    assert not outline.is_recorded(copy / "toy", tmp_path)


def test_a_run_after_changes_gives_the_result_of_a_first_run(tmp_path):
    copy = copy_of_toy(tmp_path)
    before = products_of_a_full_run(copy)
    for change in CHANGES.values():
        change(copy)
    after = products_of_a_full_run(copy)
    shutil.rmtree(copy / "out")
    assert before != after == products_of_a_full_run(copy)


@pytest.mark.slow
def test_the_command_gives_the_result_of_a_first_run_after_each_change(checkout):
    before = products_of_the_command(checkout)
    for name, change in (CHANGES | {"template": change_a_template}).items():
        change(checkout)
        after = products_of_the_command(checkout)
        shutil.rmtree(checkout / "out")
        assert before != after == products_of_the_command(checkout), name
        before = after


def test_a_lost_variant_comes_back_and_an_edited_one_is_refused(checkout):
    generate(checkout).check()
    (variant := checkout / "out/variants/chapter1/tools/toyc.cpp").unlink()
    generate(checkout).check()
    variant.write_text(variant.read_text() + "// mine")
    generate(checkout).refused(1, "has been edited")
