"""toyforge installed from its wheel, which has Toy as read-only data and lacks toyforge/development."""

import shutil

import pytest
from support.harness import SMALL_PROJECT, run

pytestmark = pytest.mark.slow

PROJECT = {
    "toyforge.yaml": "project:\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
        project(few CXX)
        add_executable(few main.cpp)
        enable_testing()
        add_test(NAME runs COMMAND few)
    """,
    "main.cpp": "int main() { return 0; }\n",
}


@pytest.fixture
def toyforge(installed_toyforge, toolchain, tmp_path):
    """Return a function that runs the installed program in an empty folder. It must leave its own files as they are."""

    def snapshot():
        return {path: path.lstat().st_mtime_ns for path in installed_toyforge.parent.parent.rglob("*")}

    before = snapshot()
    yield lambda *arguments, **options: run(installed_toyforge, *arguments, cwd=tmp_path, **options)
    assert snapshot() == before


def test_a_pipeline_needs_no_build_and_leaves_nothing(toyforge, tmp_path):
    (tmp_path / "mine.mlir").write_text("func.func private @unused()")
    assert "\n-  func.func" in toyforge("explore", "mine.mlir", "--pipeline", "symbol-dce").check().stdout
    assert [path.name for path in tmp_path.iterdir()] == ["mine.mlir"]


def test_toy_is_built_in_the_current_folder(toyforge, tmp_path):
    (tmp_path / "mine.toy").write_text("def main() { print([1, 2]); }")
    assert "0 failed" in toyforge("test-examples", "--chapter", "2").check().stdout
    assert "toy.print" in toyforge("run", "mine.toy", "--chapter", "2").check().stdout
    toyforge("explore", "mine.toy", "--chapter", "2", "--output", "page.html").check()
    toyforge("new", "calc").check()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["build", "calc", "mine.toy", "page.html"]
    assert (tmp_path / "calc/include/calc/Dialect/Ops.td").exists()


def test_toys_files_can_be_read_and_not_changed(toyforge):
    assert "toy.sub" in toyforge("exercise", "subtraction").check().stdout
    toyforge("exercise", "subtraction", "--check").refused(2, "work in a clone")
    toyforge("test-examples", "--update").refused(2, "cannot be updated")


def test_a_project_is_tested_and_timed(toyforge, tmp_path):
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    assert toyforge("test").check().stdout.endswith("1 passed, 0 failed\n")
    assert "plain CMake" in toyforge("bench", "--runs", "1").check().stdout


def test_a_dialect_is_pinned_and_tested(toyforge, tmp_path):
    shutil.copytree(SMALL_PROJECT, tmp_path, dirs_exist_ok=True)
    toyforge("init").check()
    assert toyforge("test", env={"TOYFORGE_TOOLCHAIN": ""}).check().stdout.endswith("3 passed, 0 failed\n")


def test_completion(toyforge):
    def candidates(typed):
        return toyforge("--complete", "--", "toyforge", *typed.split(" ")).check().stdout.split()

    assert "compdef" in toyforge("--print-completion-script", "zsh").check().stdout
    assert candidates("te") == ["test", "test-examples"]
    assert candidates("build --chapter ") == list("123456789")
    assert "subtraction" in candidates("exercise ")
    assert candidates("bench --only ") == []


def test_the_wheel_lacks_the_code_that_only_develops_toyforge(installed_toyforge):
    [package] = installed_toyforge.parent.parent.glob("lib/python*/site-packages/toyforge")
    assert (package / "tasks/development.py").exists()
    assert not (package / "development").exists()


@pytest.mark.parametrize("arguments", ["lint", "test", "test --all", "bench", "bench --only run"])
def test_a_task_that_develops_toyforge_asks_for_a_checkout(toyforge, arguments):
    toyforge(*arguments.split()).refused(2, "needs a checkout of toyforge", "./inv")


def test_in_a_checkout_it_points_to_inv(installed_toyforge, checkout):
    run(installed_toyforge, "lint", cwd=checkout.root).refused(2, "./inv")
