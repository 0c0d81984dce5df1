import re
import shlex
import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge


def readme_blocks(project):
    return re.findall(r"(?s)```sh\n(.*?)```", (project / "README.md").read_text())


def test_a_new_project_is_an_ordinary_one_and_toyforge_uses_its_own_compiler(tmp_path, toolchain):
    project = tmp_path / "my-lang"
    toyforge("new", project).check()
    texts = {path.relative_to(project): path.read_text() for path in project.rglob("*") if path.is_file()}
    assert [path for path, text in texts.items() if re.search("(?i)toy(?!forge)", f"{path} {text}")] == []
    for habit in ("add_mlir_dialect(", "mlir_tablegen(", "add_mlir_library(", "add_lit_testsuite(check-my_lang"):
        assert habit in "".join(texts.values())

    script = f'toyforge() {{ {shlex.join([sys.executable, str(ROOT / "tasks.py")])} "$@"; }}\n'
    result = run("sh", "-ec", script + readme_blocks(project)[0], cwd=project).check()
    assert re.findall(r"(?m)^\d+ passed.*", result.stdout) == ["23 passed, 0 failed", "1 passed, 0 failed"]
    assert result.stdout.endswith("7.000000 ")
    assert "warning" not in (result.stdout + result.stderr).lower()
    assert "Passed: 1" in toyforge("exec", "--", "lit", "test/Dialect/canonicalize.mlir", cwd=project).check().stdout

    steps = toyforge("explore", "test/Target/jit.my_lang", cwd=project).check().stdout
    assert "@@ convert-my_lang-to-affine @@" in steps
    steps = toyforge("explore", "test/Transforms/inline.mlir", "--", "--inline", cwd=project).check().stdout
    assert re.search(r"(?m)^\+.*my_lang.cast", steps)


@pytest.mark.parametrize("with_toyforge", [True, False])
def test_plain_cmake_and_lit_in_a_folder_with_a_space(tmp_path, prebuilt, with_toyforge):
    project = tmp_path / "My Lang"
    toyforge("new", project, "--chapter", "1").check()
    if with_toyforge:
        setup = toyforge("env").check().stdout
    else:
        path = f"{prebuilt.prefix}/bin:{Path(sys.executable).parent}:/usr/bin:/bin"
        setup = f"export CMAKE_PREFIX_PATH={shlex.quote(str(prebuilt.prefix))} CXX=clang++ PATH={shlex.quote(path)}\n"
    result = run("sh", "-ec", setup + readme_blocks(project)[1].partition("\n")[2], cwd=project).check()
    assert re.findall(r"Passed: (\d+) \(100", result.stdout) == ["2", "1"]


def test_a_readable_chapter_is_a_project_too(checkout):
    checkout("generate", "--chapter", "2").check()
    chapter = checkout / "build/src/chapter2"
    assert checkout("test", cwd=chapter).check().stdout.endswith("6 passed, 0 failed\n")
    assert "toy.mul" in checkout("run", "test/Frontend/ast.toy", cwd=chapter).check().stdout
    checkout("clean").check()
    assert not (checkout / "build").exists()


def test_a_dialect_may_have_the_name_of_one_of_mlirs(tmp_path):
    assert "only MLIR's general passes" in toyforge("new", tmp_path / "math", "--chapter", "2").check().stderr
    assert toyforge("test", cwd=tmp_path / "math").check().stdout.endswith("5 passed, 0 failed, 1 skipped\n")
    usage = toyforge("exec", "--", "math-opt", "--help", cwd=tmp_path / "math").check().stdout
    assert "built without the libraries of the rest" in usage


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
