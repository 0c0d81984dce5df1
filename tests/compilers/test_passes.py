"""The lit suite, toy-opt, and the language server."""

import re
from pathlib import Path

import pytest
from support.harness import ROOT, toyforge
from support.language_server import diagnostics

SUITE = ROOT / "toy/test"


def test_the_lit_suite(compilers):
    report = toyforge("test", "--path", "toy/test").check().stdout
    count = sum(path.suffix in (".toy", ".mlir") for path in SUITE.rglob("*"))
    assert len(re.findall(r"(?m)^(?:PASS|UNSUPPORTED): toy :: ", report)) == count
    assert set(re.findall(r"UNSUPPORTED: toy :: (\w+/(?:all-)?)", report)) <= {"Dialect/all-", "GPU/", "Native/"}


def test_the_passes_by_name_make_the_whole_compiler(compilers):
    text = compilers.dump(7, (ROOT / "examples/struct.toy").read_text(), "mlir")
    passes = ["toy-inline", "toy-infer-shapes", "canonicalize", "toy-to-affine", "affine-loop-fusion", "toy-to-llvm"]
    lowered = compilers.opt(text, *(f"--{name}" for name in passes), "--toy-audit").check().stdout
    assert compilers.values(7, lowered, "-x", "mlir") == [2.5, 30.5, 401, 5001]


@pytest.mark.slow
def test_the_language_server_knows_the_dialect():
    server = toyforge("build", "--tool", "toy-lsp-server").check().stdout.strip()
    messages = diagnostics([server], Path("/a.mlir"), "toy.func @f(%x: i1) { toy.return }")
    assert messages == ["'toy.func' op cannot take or return 'i1'"]
