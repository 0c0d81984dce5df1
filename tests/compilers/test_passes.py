"""Each pass alone, through toy-opt, and the language server."""

import re
import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge
from support.language_server import diagnostics


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("passes").glob("*.mlir")), ids=lambda path: path.stem)
def test_pass(compilers, path):
    flags = re.search("FLAGS: (.*)", path.read_text())[1].split()
    result = compilers.opt("", path, "-split-input-file", "-verify-diagnostics", *flags).check()
    run(Path(sys.executable).with_name("filecheck"), path, stdin=result.stdout).check()


def test_the_passes_by_name_make_the_whole_compiler(compilers):
    text = compilers.dump(7, (ROOT / "examples/struct.toy").read_text(), "mlir")
    passes = ["toy-inline", "toy-infer-shapes", "canonicalize", "toy-to-affine", "affine-loop-fusion", "toy-to-llvm"]
    lowered = compilers.opt(text, *(f"--{name}" for name in passes), "--toy-audit").check().stdout
    assert compilers.values(7, lowered, "-x", "mlir") == [2.5, 30.5, 401, 5001]


def test_the_language_server_knows_the_dialect():
    server = toyforge("build", "--tool", "toy-lsp-server").check().stdout.strip()
    messages = diagnostics([server], Path("/a.mlir"), "toy.func @f(%x: i1) { toy.return }")
    assert messages == ["'toy.func' op cannot take or return 'i1'"]
