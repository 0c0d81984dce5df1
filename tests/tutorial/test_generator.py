"""From toy/ to the sources of each chapter."""

import re

import pytest
import yaml
from support.harness import ROOT
from support.toy_source import copy_of_toy

from toyforge.base.errors import DocumentError, GeneratorError
from toyforge.tutorial.generator.sharing import share
from toyforge.tutorial.generator.trees import Generator

FIRST_CHAPTER_OF = {
    r"mlir/|MLIR(?!ToyCompiler)[A-Z]": 2,
    r"Canonicaliz|RewritePattern|\"opt\"": 3,
    r"Inlin(er|ing)|ShapeInference|CastOp": 4,
    r"[Aa]ffine|[Mm]em[Rr]ef": 5,
    r"\bjit\b|JIT|LLVMDialect|printf": 6,
    r"(?<!LLVM)Struct|structName|[dD]efinition =": 7,
    r"ToLinalg|[Mm]atmul|[Ss]chedule": 8,
    r"(?i)gpu|cuda|kernel": 9,
}


OPS = "include/toy/Dialect/Ops.td"
SCHEDULE = "include/toy/Native/Schedule.mlir"


@pytest.fixture
def copy(tmp_path):
    return copy_of_toy(tmp_path / "my clone")


@pytest.fixture(scope="module")
def generator():
    return Generator(ROOT / "toy")


@pytest.fixture(scope="module")
def projects(generator):
    return {number: generator.project(number) for number in generator.chapters}


@pytest.mark.parametrize("words", FIRST_CHAPTER_OF)
def test_a_chapter_holds_nothing_of_a_later_one(projects, words):
    def mentions(files):
        return any(re.search(words, file.text) for name, file in files.items() if not name.startswith("cmake/"))

    assert [number for number in projects if mentions(projects[number])] == list(range(FIRST_CHAPTER_OF[words], 10))


def test_no_condition_is_left(projects):
    assert not any("//%" in file.text for files in projects.values() for file in files.values())


def test_only_pipelines_and_tools_include_the_guards(generator):
    last = generator.chapters[9]
    users = {name for name in last.files if any(each.startswith("toy/Hardening/") for each in last.includes(name))}
    folders = {name.rpartition("/")[0] for name in users}
    assert folders == {"include/toy/Hardening", "lib/Hardening", "lib/Driver", "lib/Pipelines", "tools"}


def test_a_record_loses_the_phrases_that_its_file_marks(copy):
    shapes = "DeclareOpInterfaceMethods<ShapeInferenceOpInterface>"
    early_form = {
        f"def A : Toy_Op<[Pure, {shapes}]>;": "def A : Toy_Op<[Pure]>;",
        f"def B : Toy_Op<[{shapes}, Pure]>;": "def B : Toy_Op<[Pure]>;",
        "def C { let hasCanonicalizer=1; }": "def C {  }",
        f"def D : Toy_Op<[My{shapes}]>;": f"def D : Toy_Op<[My{shapes}]>;",
    }
    records = "".join(f"{line}\n" for line in early_form)
    copy.edit(f"toy/{OPS}", "def AddOp", f"{records}def AddOp")
    generator = Generator(copy / "toy")
    assert "".join(f"{line}\n" for line in early_form.values()) in generator.project(2)[OPS].text
    assert records in generator.project(4)[OPS].text


def test_no_phrase_is_lost_above_its_mark_or_in_another_file(copy):
    line = "def X { let hasCanonicalizer = 1; }\n"
    names = [OPS, "include/toy/Dialect/Dialect.td"]
    for name in names:
        copy.edit(f"toy/{name}", "#ifndef", f"{line}#ifndef")
    files = Generator(copy / "toy").project(2)
    assert [name for name in names if line in files[name].text] == names


def test_a_script_is_a_source_with_no_conditions(copy):
    copy.edit(f"toy/{SCHEDULE}", "%products =", "//%products =")
    generator = Generator(copy / "toy")
    assert generator.project(8)[SCHEDULE].text == (copy / "toy" / SCHEDULE).read_text()
    assert SCHEDULE not in generator.project(7)


def test_code_that_is_the_same_is_compiled_once(generator):
    units = share(generator.chapters)

    def compiles(source):
        return len({each[source] for each in units.values() if source in each})

    assert [compiles(f"lib/{name}.cpp") for name in ("Target/Native", "Frontend/Parser", "Dialect/Ops")] == [1, 3, 6]


def test_the_source_toolchain_builds_every_library_that_toy_links(generator):
    """The implied ones, and the interfaces, come with those that are listed."""
    implied = {"MLIRAnalysis", "MLIRFuncDialect", "MLIRPass", "ToyAllOfMLIR"}
    built = set(yaml.safe_load((ROOT / "llvm/toolchains.yaml").read_text())["source"]["targets"]) | implied
    last = generator.chapters[7]
    linked = {*last.libraries, *(name for extra in last.programs.values() for name in extra)}
    assert {name for name in linked - built if not name.endswith(("Interfaces", "Interface"))} == set()


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("tools/toyc.cpp", "//% if llvm", "//% if lvm", "unknown feature lvm"),
        (OPS, "//% without simplify", "//% without simple", "unknown feature simple"),
        ("tools/toyc.cpp", "//% if llvm", "//% iff llvm", "unknown tag 'iff'"),
        (
            "lib/Dialect/Ops.cpp",
            '#include "mlir/IR/Builders.h"',
            '#include "toy/Target/Execution.h"',
            "chapter 2 does not",
        ),
    ],
)
def test_mistakes_name_their_line_in_toy(copy, name, old, new, words):
    line = copy.edit(f"toy/{name}", old, new)
    with pytest.raises(GeneratorError, match=f"toy/{name}:{line}: .*{words}"):
        Generator(copy / "toy")


def test_a_chapter_may_add_no_feature(copy):
    copy.edit("toy/chapters.yaml", "7: [structs]\n  8: [linalg]", "7: []\n  8: [structs, linalg]")
    (copy / "toy/test/mine.toy").touch()
    assert "test/mine.toy" in Generator(copy / "toy").project(7)


def test_an_unknown_key_of_the_catalog_is_named(copy):
    copy.edit("toy/chapters.yaml", "    stages: {ast: dump}", "    earlier: {}")
    with pytest.raises(DocumentError, match=r"chapters\.yaml: .*`earlier`"):
        Generator(copy / "toy")


@pytest.mark.parametrize("name", ["lib/Mine.cpp", "include/toy/Mine.mlir"])
def test_a_file_of_no_feature_is_reported(copy, name):
    (copy / "toy" / name).touch()
    with pytest.raises(GeneratorError, match=f"{name} belongs to no feature"):
        Generator(copy / "toy")


def test_an_editors_files_and_a_readers_scratch_programs_are_in_no_chapter(copy, projects):
    (copy / "toy/lib/.#Ops.cpp").symlink_to("nowhere")
    for name in ("lib/Dialect/Ops.cpp~", "try.mlir", "try.toy"):
        (copy / "toy" / name).touch()
    assert Generator(copy / "toy").project(9).keys() == projects[9].keys()


def test_sources_saved_on_windows_give_the_same_trees(copy, projects):
    for path in (copy / "toy").rglob("*.*"):
        if path.is_file():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    files = Generator(copy / "toy").project(8)
    assert {name: file.text for name, file in files.items()} == {name: file.text for name, file in projects[8].items()}


def test_output_follows_edits_touches_nothing_else_and_loses_nothing(checkout, tmp_path):
    output, limits = tmp_path / "my trees", "lib/Dialect/Limits.cpp"
    checkout("generate", "--output", output).check()
    times = {path: path.stat().st_mtime_ns for path in output.glob("*/lib/**/*.cpp")}
    checkout.edit(f"toy/{limits}", "maxRank = 32", "maxRank = 31")
    checkout("generate", "--output", output).check()
    changed = sorted(path for path in times if path.stat().st_mtime_ns != times[path])
    assert changed == [output / f"chapter{number}" / limits for number in range(2, 8)]

    changed[0].write_text("// mine\n")
    checkout("generate", "--output", output).refused(1, "has been edited", f"toy/{limits}", "`./inv new")
    assert changed[0].read_text() == "// mine\n"
