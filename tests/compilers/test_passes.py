"""The lit suite, toy-opt, and the language server."""

import re
import sys
from pathlib import Path

from support.harness import ROOT, run, toyforge
from support.language_server import diagnostics

SUITE = ROOT / "toy/test"


def test_the_lit_suite(compilers):
    report = toyforge("test", "--path", "toy/test").check().stdout
    count = sum(path.suffix in (".toy", ".mlir") for path in SUITE.rglob("*"))
    assert len(re.findall(r"(?m)^(?:PASS|UNSUPPORTED): toy :: ", report)) == count
    assert set(re.findall(r"UNSUPPORTED: toy :: (\w+/(?:all-)?)", report)) <= {"Dialect/all-", "GPU/", "Native/"}


def test_one_test_by_its_path(compilers, tmp_path):
    test = SUITE / "Dialect/ops.mlir"
    assert "Passed: 1" in toyforge("test", "--path", test, "--junit", tmp_path / "report.xml").check().stdout
    assert 'name="ops.mlir"' in (tmp_path / "report.xml").read_text()
    assert "Passed: 1" in run(Path(sys.executable).with_name("lit"), test).check().stdout
    toyforge("test", "--path", SUITE / "missing.mlir").refused(2, "there is no test")
    toyforge("test", "--path", test, "--path", "tests/base").refused(2, "is not in toy/test")


def test_what_tablegen_generates_for_one_operation():
    early, late = (toyforge("tblgen", "transpose", "--chapter", each).check().stdout for each in (2, 4))
    assert "class TransposeOp " in early
    assert "class AddOp " not in early
    assert ("inferShapes" in early, "inferShapes" in late) == (False, True)
    assert "TransposeOp::parse(" in toyforge("tblgen", "toy.transpose", "--show", "defs").check().stdout
    assert "Rows become columns" in toyforge("tblgen", "transpose", "--show", "doc").check().stdout
    toyforge("tblgen", "cast", "--chapter", "3").refused(2, "chapter 3 has no operation cast")
    toyforge("tblgen", "add", "--chapter", "1").refused(2, "has no operations")


def test_the_passes_by_name_make_the_whole_compiler(compilers):
    text = compilers.dump(7, (ROOT / "examples/struct.toy").read_text(), "mlir")
    passes = ["toy-inline", "toy-infer-shapes", "canonicalize", "toy-to-affine", "affine-loop-fusion", "toy-to-llvm"]
    lowered = compilers.opt(text, *(f"--{name}" for name in passes), "--toy-audit").check().stdout
    assert compilers.values(7, lowered, "-x", "mlir") == [2.5, 30.5, 401, 5001]


def test_the_language_server_knows_the_dialect():
    server = toyforge("build", "--tool", "toy-lsp-server").check().stdout.strip()
    messages = diagnostics([server], Path("/a.mlir"), "toy.func @f(%x: i1) { toy.return }")
    assert messages == ["'toy.func' op cannot take or return 'i1'"]
