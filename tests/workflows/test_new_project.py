import re

import pytest
from support.harness import ROOT, run, toyforge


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
