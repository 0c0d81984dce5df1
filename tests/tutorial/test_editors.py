"""Language servers and the debugger, on the files in toy/."""

import re
import shutil

import pytest
from support.harness import ROOT, require, run
from support.language_server import diagnostics


def test_gdb_stops_at_a_line_of_toy(checkout):
    checkout("build", "--chapter", "1", "--debug").check()
    line = checkout.edit("toy/lib/Frontend/Parser.cpp", *["function->position = take().position;"] * 2)
    commands = ["-ex", f"break toy/lib/Frontend/Parser.cpp:{line}"]
    commands += ["-ex", "run", "-ex", "print token.position.line"]
    gdb = run(
        require("gdb"),
        "-nx",
        "-batch",
        *commands,
        "--args",
        "build/chapter1/toyc-ch1",
        "examples/first.toy",
        cwd=checkout.root,
    )
    assert re.search(rf"{line}\s+function->position = take", gdb.stdout), gdb.stdout + gdb.stderr
    assert "$1 = 2" in gdb.stdout


@pytest.mark.parametrize(
    "name", ["lib/Frontend/Parser.cpp", "lib/Dialect/Canonicalize.cpp", "include/toy/Dialect/Ops.h"]
)
def test_clangd_understands_the_files_that_people_edit(compilers, name):
    clangd = shutil.which("clangd") or require("clangd-22")
    assert "0 errors" in run(clangd, f"--check={ROOT / 'toy' / name}", "--check-lines=1").check().stderr


def test_the_tablegen_server_finds_the_includes(compilers, prebuilt):
    server = [prebuilt.prefix / "bin/tblgen-lsp-server"]
    database = f"--tablegen-compilation-database={ROOT / 'build/tablegen_compile_commands.yml'}"
    for path in (ROOT / "toy").rglob("*.td"):
        assert diagnostics([*server, database], path, path.read_text()) == []
    assert diagnostics(server, path, (ROOT / "toy/include/toy/Dialect/Ops.td").read_text()) != []
