"""What the page of `explore --output` holds, read without a browser: the source lines of the IR, and their history."""

import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest
from support.explored import TO_LLVM, page_of_ir
from support.harness import ROOT, run, toyforge


@dataclass
class Element:
    tag: str
    attributes: dict
    text: str = ""
    rows: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.sections, self._open = [], {}, None
        self.feed(path.read_text())
        self.source = [row.text for row in self.sections.pop("Source").rows]
        self.history = json.loads(re.search(r"const LINE_HISTORY = (.*);", self.elements[-1].text)[1])

    def handle_starttag(self, tag, attrs):
        self._open = Element(tag, dict(attrs))
        self.elements.append(self._open)
        if tag == "section":
            self.sections[self._open.attributes["aria-label"]] = self._open
        elif tag == "div" and {"data-line", "data-mark"} & set(self._open.attributes):
            list(self.sections.values())[-1].rows.append(self._open)

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        if self._open:
            self._open.text += data

    def ir_of(self, line, step):
        """Return the IR that the source line has after the step."""
        kept = [row for row in self.sections[step].rows if row.attributes["data-mark"] != "-"]
        return "\n".join(row.text for row in kept if str(line) in row.attributes["data-from"].split())

    def work_of(self, line, step):
        """Return the row at which each of the source line's places opens."""
        section = self.sections[step]
        places = self.history["places"][section.attributes["data-step"]][str(line)]
        return [section.rows[place["work"]].text for place in places]

    def remover_of(self, line):
        return self.history["endings"].get(str(line), {}).get("cause")


def test_a_source_line_is_followed_from_the_ast_to_llvm_ir(transpose_page):
    page = Page(transpose_page)
    steps = list(page.sections)
    assert (steps[:3], steps[-2:]) == (["AST", "Toy IR", "inline"], ["LLVM IR", "Output"])
    assert page.source[2] == "  return transpose(m * m);"
    assert "BinOp: *" in page.ir_of(3, "AST")
    assert re.findall(r"toy\.(\w+)", page.ir_of(3, "Toy IR")) == ["mul", "transpose", "return"]
    assert page.ir_of(3, "convert-toy-to-affine").count("arith.mulf") == 2
    assert page.remover_of(3) == "LLVM's optimizer"
    assert "@printf" in page.ir_of(9, "LLVM IR")
    assert page.remover_of(9) is None


@pytest.mark.parametrize(("line", "operations"), [(5, ["mul", "add"]), (4, []), (1, [])])
def test_operations_without_a_location_belong_to_their_line_down_to_llvm(matmul_page, line, operations):
    page = Page(matmul_page)
    assert list(page.sections) == ["IR", *TO_LLVM.split(", ")]
    for step in TO_LLVM.split(", "):
        assert re.findall(r"(?:arith\.|llvm\.f)(mul|add)f? ", page.ir_of(line, step)) == operations, step


def test_a_constant_that_was_moved_keeps_its_line(matmul_page):
    assert "constant(0.000000e+00 : f32)" in Page(matmul_page).ir_of(3, "canonicalize")


def test_a_loop_is_one_place_that_opens_at_its_arithmetic(matmul_page):
    page = Page(matmul_page)
    for step in TO_LLVM.split(", "):
        [work] = page.work_of(5, step)
        assert re.search("mulf|fmul", work), step


def test_the_pass_that_removed_a_line_is_named_and_an_inner_one_comes_first(call_page):
    page = Page(call_page)
    inner = list(page.sections)[2]
    assert inner.startswith("canonicalize")
    assert [page.remover_of(line) for line in (3, 4, 6)] == [f"{inner}, inside inline", None, "inline"]


def test_the_users_text_stays_text(prebuilt, tmp_path):
    line = "func.func private @f() // </section><script>alert(1)</script><img src=x> {{ 1 + 1 }}"
    page = Page(page_of_ir(tmp_path, line, "symbol-dce"))
    assert page.source == [line]
    assert [each.tag for each in page.elements if each.tag in ("script", "img", "link")] == ["script"]


@pytest.mark.parametrize("options", [["--chapter", "4"], ["--pipeline", "toy-simplify"]])
@pytest.mark.parametrize("flags", [["-emit=mlir", "-mlir-print-debuginfo"], ["-emit=bytecode"]])
def test_ir_with_locations_and_bytecode_are_their_own_source(compilers, tmp_path, flags, options):
    run(compilers.path(7), *flags, "-o", tmp_path / "input.mlir", ROOT / "examples/transpose.toy").check()
    toyforge("explore", tmp_path / "input.mlir", *options, "--output", tmp_path / "page.html").check()
    page = Page(tmp_path / "page.html")
    [number] = [number for number, line in enumerate(page.source, 1) if "5.000000e-01" in line]
    assert "dense<[[5.000000e-01]" in page.ir_of(number, "toy-infer-shapes")
