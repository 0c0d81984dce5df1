"""Each pass alone, through toy-opt, and the language server."""

import json
import re
import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge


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
    document = {"uri": "file:///a.mlir", "languageId": "mlir", "version": 1, "text": "toy.func @f(%x: i1) { toy.return }"}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    answer = run(server, stdin="".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)).check()
    assert "'toy.func' op cannot take or return 'i1'" in answer.stdout
