"""The generator's short cut must never keep what a full run would change."""

import shutil
import sys

import pytest
from support.harness import run

LEXER = "toy/lib/Frontend/Lexer.cpp"


def generate(checkout, folder, **options):
    argv = [sys.executable, "-m", "toyforge.tutorial.generator", checkout / "toy", folder / "src", folder, "--targets"]
    return run(*argv, cwd=checkout.root, **options)


def did_full_run(checkout):
    return "jinja2" in generate(checkout, checkout / "out", env={"PYTHONPROFILEIMPORTTIME": "1"}).check().stderr


def products(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".sha256"}


def test_an_ordinary_edit_takes_the_short_cut(checkout):
    assert did_full_run(checkout)
    checkout.edit(LEXER, "++line", "line += 1")
    (checkout / f"{LEXER}~").symlink_to("nowhere")
    assert not did_full_run(checkout)


@pytest.mark.parametrize(
    "change",
    [
        lambda checkout: checkout.edit(LEXER, "\n\n", '\n#include "toy/Frontend/AST.h"\n'),
        lambda checkout: checkout.edit(LEXER, "\n\n", "\n//% if structs\nint later;\n//% endif\n"),
        lambda checkout: checkout.edit("toy/tools/toyc.cpp", "What to show", "Stage"),
        lambda checkout: checkout.edit("toy/include/toy/Dialect/Canonicalize.td", "A constraint", "Toy_Type"),
        lambda checkout: checkout.edit("toy/chapters.yaml", "[MLIRTransforms]", "[MLIRTransforms, MLIRIR]"),
        lambda checkout: checkout.edit(
            "toyforge/tutorial/generator/templates/targets.cmake.jinja", "Generated", "Made"
        ),
        lambda checkout: (checkout / "toy/lib/Frontend/Mine.cpp").touch(),
        lambda checkout: (checkout / "toy/lib/Frontend/Mine").mkdir(),
        lambda checkout: (checkout / "toy/lib/Frontend/Dump.cpp").unlink(),
    ],
    ids=["include", "condition", "variant", "record", "catalog", "template", "file", "folder", "removal"],
)
def test_any_other_gives_the_result_of_a_first_run(checkout, change):
    folder = checkout / "out"
    generate(checkout, folder).check()
    before = products(folder)
    change(checkout)
    generate(checkout, folder).check()
    after = products(folder)
    shutil.rmtree(folder)
    generate(checkout, folder).check()
    assert before != after == products(folder)


def test_a_lost_variant_comes_back_and_an_edited_one_is_refused(checkout):
    generate(checkout, checkout / "out").check()
    (variant := checkout / "out/variants/chapter1/tools/toyc.cpp").unlink()
    generate(checkout, checkout / "out").check()
    variant.write_text(variant.read_text() + "// mine")
    generate(checkout, checkout / "out").refused(1, "has been edited")
