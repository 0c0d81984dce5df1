"""diff, explore in the terminal, watch, new, editors and debuggers."""

import re
import shutil
import signal

import pytest
from support.harness import ROOT, require, run, toyforge, wait_until
from support.language_server import diagnostics


def test_diff_shows_where_a_feature_plugs_in_and_then_its_files():
    text = toyforge("diff", "--chapter", "3").check().stdout
    assert text.startswith("# Chapter 3 adds simplify")
    assert text.index("+  let hasCanonicalizer") < text.index("+++ chapter3/lib/Transforms/Simplify.cpp")
    assert "Lexer" not in text
    assert "new     lib/Frontend/Lexer.cpp" in toyforge("diff", "--chapter", "1", "--summary").check().stdout


def test_explore_shows_what_each_pass_changed(compilers):
    text = toyforge("explore", "examples/transpose.toy", "--chapter", "4").check().stdout
    steps = dict(re.findall(r"(?ms)^@@ (.*?) @@\n(.*?)(?=^@@|\Z)", text))
    assert list(steps) == ["Toy IR", "toy-inline", "toy-infer-shapes", "canonicalize", "cse: no change"]
    marks = re.findall(r"(?m)^([-+]).*toy\.transpose", steps["canonicalize"])
    assert marks.count("-") - marks.count("+") == 2
    assert "loc(" not in text


def test_explore_refuses_what_is_too_large_and_overwrites_only_its_own_pages(compilers, tmp_path):
    (tmp_path / "long.toy").write_text("def main() {" + "print(1);" * 3000 + "}")
    toyforge("explore", tmp_path / "long.toy").refused(2, "2000 lines of IR")
    toyforge("explore", "examples/first.toy", "--output", tmp_path / "long.toy").refused(2, "not a page")
    for _ in range(2):
        toyforge("explore", "examples/first.toy", "--output", tmp_path / "page.html").check()


def test_watch_goes_on_through_mistakes(checkout, tmp_path):
    program, log = tmp_path / "my program.toy", tmp_path / "log"
    program.write_text("def first() {}")
    with log.open("w") as file:
        process = checkout.start("watch", "--file", program, "--chapter", "1", stdout=file, stderr=file)
    try:
        wait_until(lambda: "Proto 'first'" in log.read_text(), "the first run")
        (tmp_path / "draft").write_text("def second() {}")
        (tmp_path / "draft").rename(program)
        wait_until(lambda: "Proto 'second'" in log.read_text(), "a save by renaming is seen")
        checkout.edit("toy/lib/Frontend/Dump.cpp", '"Proto \'"', "typo")
        wait_until(lambda: "The build failed" in log.read_text(), "the error is shown")
        checkout.edit("toy/lib/Frontend/Dump.cpp", "typo", '"Signature \'"')
        wait_until(lambda: "Signature 'second'" in log.read_text(), "the mended compiler runs")
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


@pytest.mark.parametrize(("chapter", "tests"), [(1, 2), (7, 8)])
def test_a_new_project_passes_its_own_tests(tmp_path, chapter, tests):
    project = tmp_path / "My Lang"
    toyforge("new", project, "--chapter", chapter).check()
    texts = {path: path.read_text() for path in project.rglob("*") if path.is_file()}
    assert [
        path for path, text in texts.items() if re.search("(?i)toy(?!forge)", f"{path.relative_to(project)} {text}")
    ] == []

    commands = re.search(r"(?s)```sh\n.*?\n(.*?)```", texts[project / "README.md"])[1]
    result = run("sh", "-ec", toyforge("env").check().stdout + commands, cwd=project).check()
    assert re.search(rf"Passed: {tests} \(100", result.stdout)
    assert "warning" not in (result.stdout + result.stderr).lower()


def test_new_never_overwrites_and_checks_the_name(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    toyforge("new", tmp_path, "--name", "calc").refused(2, "README.md exists")
    for name in ("9lives", "My-Lang", "class", "llvm"):
        toyforge("new", tmp_path / "other", "--name", name).refused(2, name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_new_refuses_each_name_that_the_sources_define_outside_a_namespace(tmp_path):
    sources = "".join(path.read_text() for path in (ROOT / "toy").rglob("*.cpp"))
    names = set(re.findall(r"(?m)^(?:static|cl::)[^(={\n]* ([a-z]+)\(", sources))
    assert {"language", "run"} <= names
    for name in names:
        toyforge("new", tmp_path / name).refused(2, "already means something")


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
    "name", ["lib/Frontend/Parser.cpp", "lib/Transforms/Simplify.cpp", "include/toy/Dialect/Ops.h"]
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
