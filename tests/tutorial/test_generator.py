import re

import pytest
import yaml
from support.harness import ROOT

from toyforge.base.errors import GeneratorError
from toyforge.tutorial.generator.sharing import share
from toyforge.tutorial.generator.trees import Generator

FIRST_CHAPTER_OF = {
    r"mlir/|MLIR(?!ToyCompiler)[A-Z]": 2,
    r"Canonicaliz|RewritePattern|\"opt\"": 3,
    r"Inlin(er|ing)|ShapeInference|CastOp": 4,
    r"[Aa]ffine|[Mm]em[Rr]ef": 5,
    r"\bjit\b|JIT|LLVMDialect|printf": 6,
    r"(?<!LLVM)Struct|structName|Toy_Type|[dD]efinition =": 7,
    r"ToLinalg|[Mm]atmul|[Ss]chedule": 8,
    r"(?i)gpu|cuda|kernel": 9,
}


@pytest.fixture(scope="module")
def generator():
    return Generator(ROOT / "toy")


@pytest.mark.parametrize("words", FIRST_CHAPTER_OF)
def test_a_chapter_holds_nothing_of_a_later_one(generator, words):
    def mentions(chapter):
        files = generator.project(chapter)
        return any(re.search(words, file.text) for name, file in files.items() if not name.startswith("cmake/"))

    assert [chapter for chapter in range(1, 10) if mentions(chapter)] == list(range(FIRST_CHAPTER_OF[words], 10))


@pytest.mark.parametrize(
    ("line", "early"),
    [
        ("def X : Toy_Op<[Pure, DeclareOpInterfaceMethods<ShapeInferenceOpInterface>]>;", "def X : Toy_Op<[Pure]>;"),
        ("def X : Toy_Op<[DeclareOpInterfaceMethods<ShapeInferenceOpInterface>, Pure]>;", "def X : Toy_Op<[Pure]>;"),
        ("def X { let hasCanonicalizer=1; }", "def X {  }"),
        ("def X : Pair<Toy_Type, Toy_TypeList>;", "def X : Pair<F64Tensor, Toy_TypeList>;"),
    ],
)
def test_a_record_needs_no_condition_for_what_a_later_chapter_teaches(checkout, line, early):
    name = "include/toy/Dialect/Ops.td"
    checkout.edit(f"toy/{name}", "def AddOp", f"{line}\ndef AddOp")
    generator = Generator(checkout / "toy")
    assert f"\n{early}\ndef AddOp" in generator.project(2)[name].text
    assert f"\n{line}\ndef AddOp" in generator.project(7)[name].text


def test_no_condition_is_left(generator):
    assert not any("//%" in file.text for chapter in range(1, 10) for file in generator.project(chapter).values())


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
        ("tools/toyc.cpp", "//% if llvm", "//% iff llvm", "unknown tag 'iff'"),
        (
            "lib/Dialect/Ops.cpp",
            '#include "mlir/IR/Builders.h"',
            '#include "toy/Target/Execution.h"',
            "chapter 2 does not",
        ),
    ],
)
def test_mistakes_name_their_line_in_toy(checkout, name, old, new, words):
    line = checkout.edit(f"toy/{name}", old, new)
    with pytest.raises(GeneratorError, match=f"toy/{name}:{line}: .*{words}"):
        Generator(checkout / "toy")


def test_a_file_of_no_feature_is_reported_and_an_editors_is_not(checkout):
    (checkout / "toy/lib/.#Ops.cpp").symlink_to("nowhere")
    (checkout / "toy/lib/Dialect/Ops.cpp~").touch()
    Generator(checkout / "toy")
    (checkout / "toy/lib/Mine.cpp").touch()
    with pytest.raises(GeneratorError, match="belongs to no feature"):
        Generator(checkout / "toy")


def test_sources_saved_on_windows_give_the_same_trees(checkout, generator):
    for path in (checkout / "toy").rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Generator(checkout / "toy").texts_with(["frontend", "ir"]) == generator.texts_with(["frontend", "ir"])


def test_output_follows_edits_touches_nothing_else_and_loses_nothing(checkout, tmp_path):
    output = tmp_path / "my trees"
    checkout("generate", "--output", output).check()
    times = {path: path.stat().st_mtime_ns for path in output.glob("*/lib/**/*.cpp")}
    checkout.edit("toy/lib/Hardening/ShapeLimits.cpp", "maxRank = 32", "maxRank = 31")
    checkout("generate", "--output", output).check()
    changed = sorted(path for path in times if path.stat().st_mtime_ns != times[path])
    assert changed == [output / f"chapter{number}/lib/Hardening/ShapeLimits.cpp" for number in range(2, 8)]

    changed[0].write_text("// mine\n")
    checkout("generate", "--output", output).refused(
        1, "has been edited", "toy/lib/Hardening/ShapeLimits.cpp", "`./inv new"
    )
    assert changed[0].read_text() == "// mine\n"
