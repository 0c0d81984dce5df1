"""`new` and `generate`, which write a chapter as a project of its own.

Such a project compiles each source on its own, without Toy's precompiled headers. Chapter 7 then takes minutes, so it
is built once, and the other tests use the earliest chapter that shows their point.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge
from support.miniature import STATUS

from toyforge.base.errors import UsageError
from toyforge.tutorial.generator.trees import Generator
from toyforge.tutorial.new_project import write_project


def readme_blocks(project):
    return re.findall(r"(?s)```sh\n(.*?)```", (project / "README.md").read_text())


def test_a_new_project_is_an_ordinary_one_with_nothing_of_toy(tmp_path):
    project = tmp_path / "my-lang"
    assert toyforge("new", project).check().stdout == f"{project}\n"
    texts = {path.relative_to(project): path.read_text() for path in project.rglob("*") if path.is_file()}
    assert [path for path, text in texts.items() if re.search("(?i)toy(?!forge)", f"{path} {text}")] == []
    everything = "".join(texts.values())
    for habit in ("add_mlir_dialect(", "mlir_tablegen(", "add_mlir_library(", "add_lit_testsuite(check-my_lang"):
        assert habit in everything
    passes = {name.upper() for name in re.findall(r"(?m)^def (\w+)\s*:\s*(?:Interface)?Pass<", everything)}
    assert set(re.findall(r"#define GEN_PASS_DEF_(\w+)", everything)) == passes


@pytest.mark.slow
def test_chapter_7_follows_its_readme_and_toyforge_uses_its_own_compiler(tmp_path, toolchain):
    """This is also the one build in which no precompiled header of Toy's can hide a missing #include."""
    project = tmp_path / "my-lang"
    toyforge("new", project).check()
    tests = [path for path in (project / "test").rglob("*") if path.suffix in (".my_lang", ".mlir")]
    script = f'toyforge() {{ {shlex.join([sys.executable, str(ROOT / "tasks.py")])} "$@"; }}\n'
    result = run("sh", "-ec", script + readme_blocks(project)[0], cwd=project).check()
    assert re.findall(r"(?m)^\d+ passed.*", result.stdout) == [f"{len(tests)} passed, 0 failed", "1 passed, 0 failed"]
    assert result.stdout.split()[-1] == "7.000000"
    assert "warning" not in (result.stdout + result.stderr).lower()
    assert "Passed: 1" in toyforge("exec", "--", "lit", "test/Dialect/canonicalize.mlir", cwd=project).check().stdout

    steps = toyforge("explore", "test/Target/jit.my_lang", cwd=project).check().stdout
    assert "@@ convert-my_lang-to-affine @@" in steps
    steps = toyforge("explore", "test/Transforms/inline.mlir", "--", "--inline", cwd=project).check().stdout
    assert re.search(r"(?m)^\+.*my_lang.cast", steps)


@pytest.fixture
def small_project(mini, tmp_path):
    """A project from `new`, made of the miniature and Toy's own settings for lit."""
    (mini / "toy/test/Frontend").mkdir(parents=True)
    for path in (ROOT / "toy/test").glob("lit.*"):
        shutil.copy(path, mini / "toy/test")
    (mini / "toy/test/Frontend/ast.toy").write_text('# RUN: toyc | FileCheck "%s"\n# CHECK: first\n')
    mini.edit("toy/chapters.yaml", "summary: all", "summary: all\n            tests: [test/*]")
    mini.edit(STATUS, "11", "0")
    mini("new", tmp_path / "My Lang", "--chapter", "1").check()
    return tmp_path / "My Lang"


@pytest.mark.parametrize("with_toyforge", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_plain_cmake_and_lit_in_a_folder_with_a_space(small_project, prebuilt, with_toyforge):
    if with_toyforge:
        setup = toyforge("env", cwd=small_project).check().stdout
    else:
        path = f"{prebuilt.prefix}/bin:{Path(sys.executable).parent}:/usr/bin:/bin"
        setup = f"export CMAKE_PREFIX_PATH={shlex.quote(str(prebuilt.prefix))} CXX=clang++ PATH={shlex.quote(path)}\n"
    script = setup + readme_blocks(small_project)[1].partition("\n")[2]
    printed = run("sh", "-ec", script, cwd=small_project).check().stdout
    assert re.findall(r"Passed: (\d+) \(100", printed) == ["1", "1"]
    assert printed.endswith("\nfirst\n")


@pytest.mark.slow
def test_a_readable_chapter_is_a_project_too(checkout):
    chapter = checkout / "build/src/chapter1"
    assert checkout("generate", "--chapter", "1").check().stdout == f"{chapter}\n"
    assert checkout("test", cwd=chapter).check().stdout.endswith("2 passed, 0 failed\n")
    assert "Proto 'main'" in checkout("run", "test/Frontend/ast.toy", cwd=chapter).check().stdout
    checkout("clean").check()
    assert not (checkout / "build").exists()


def test_generate_writes_one_chapter_with_nothing_of_the_later_ones(tmp_path):
    assert toyforge("generate", "--chapter", "2", "--output", tmp_path).check().stdout == f"{tmp_path}/chapter2\n"
    assert [path.name for path in tmp_path.iterdir()] == ["chapter2"]
    operations = (tmp_path / "chapter2/include/toy/Dialect/Ops.td").read_text()
    assert [text in operations for text in ("def TransposeOp", "def CastOp", "//%")] == [True, False, False]


@pytest.mark.slow
def test_a_dialect_may_have_the_name_of_one_of_mlirs(tmp_path, toolchain):
    assert "only MLIR's general passes" in toyforge("new", tmp_path / "math", "--chapter", "2").check().stderr
    assert toyforge("test", cwd=tmp_path / "math").check().stdout.endswith("5 passed, 0 failed, 1 skipped\n")
    usage = toyforge("exec", "--", "math-opt", "--help", cwd=tmp_path / "math").check().stdout
    assert "built without the libraries of the rest" in usage


def test_new_never_overwrites(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    toyforge("new", tmp_path, "--name", "calc").refused(2, "README.md exists")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_new_refuses_a_name_that_would_not_compile(tmp_path):
    sources = "".join(path.read_text() for path in (ROOT / "toy").rglob("*.cpp"))
    outside_a_namespace = set(re.findall(r"(?m)^(?:static|cl::)[^(={\n]* ([a-z]+)\(", sources))
    assert {"language", "run"} <= outside_a_namespace
    generator = Generator(ROOT / "toy")
    for name in ("9lives", "My-Lang", "class", "llvm", *outside_a_namespace):
        with pytest.raises(UsageError, match=f"`{name}` (cannot name|already means)"):
            write_project(generator, tmp_path / "mine", name, 7)
    toyforge("new", tmp_path / "class").refused(2, "`class`")
    assert list(tmp_path.iterdir()) == []
