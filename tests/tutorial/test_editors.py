"""Language servers and the debugger, on the files in toy/."""

import re
import shutil

import pytest
from support.harness import ROOT, require, run
from support.language_server import diagnostics
from support.miniature import DRIVER


@pytest.mark.slow
def test_gdb_stops_at_a_line_of_toy_though_a_copy_was_compiled(mini):
    gdb = require("gdb")
    mini("build", "--chapter", "1", "--debug").check()
    line = mini.edit(DRIVER, "puts(name);", "puts(name);")
    commands = ["-ex", f"break {DRIVER}:{line}", "-ex", "run", "-ex", "print name"]
    session = run(gdb, "-nx", "-batch", *commands, "build/chapter1/toyc-ch1", cwd=mini.root)
    assert re.search(rf"{line}\s+puts\(name\);", session.stdout), session.stdout + session.stderr
    assert re.search(r'\$1 = \w+ "first"', session.stdout)


@pytest.mark.slow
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
