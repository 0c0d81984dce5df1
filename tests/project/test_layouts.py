"""Projects that use only LLVM, and those whose CMake code starts in a subfolder."""

import pytest
from support.harness import toyforge
from support.tested_project import NO_COMPILER, lit_suite

from toyforge.base.errors import UsageError
from toyforge.tasks.projects import project_here

MLIR = "project(a)\nfind_package(MLIR REQUIRED CONFIG)\n"
LLVM = "project(a)\nfind_package(LLVM 21 REQUIRED CONFIG)\n"
ASKS_LLVM_CONFIG = "project(a)\nexecute_process(COMMAND llvm-config --cxxflags OUTPUT_VARIABLE flags)\n"


def write(root, files):
    """A name that ends in a slash stands for that folder's CMakeLists.txt."""
    for name, text in files.items():
        path = root / name / "CMakeLists.txt" if name.endswith("/") else root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("ROOT", str(root)))
    return root


@pytest.mark.parametrize("lists", [LLVM, ASKS_LLVM_CONFIG])
def test_a_project_of_llvm_alone_is_found_within_another(tmp_path, monkeypatch, lists):
    monkeypatch.chdir(write(tmp_path, {"./": "project(all)", "passes/one/": lists}) / "passes/one")
    assert project_here().workspace.root == tmp_path / "passes/one"


@pytest.mark.parametrize(
    ("files", "here", "source"),
    [
        ({"a/": MLIR}, ".", "a"),
        ({"a/b/c/": ASKS_LLVM_CONFIG}, ".", "a/b/c"),
        ({"a/": "project(a)", "a/x/y/z/": "find_package(LLVM)", "runtime/": "project(b)"}, ".", "a"),
        ({"a/": MLIR, "a/inner/": MLIR, "b/deeper/": MLIR}, ".", "a"),
        ({"a/b/": MLIR, "examples/": MLIR, "third_party/": MLIR, "build-debug/": MLIR}, ".", "a/b"),
        ({"a/b/": MLIR, "up/mlir/": MLIR, "up/llvm/cmake/modules/AddLLVM.cmake": ""}, ".", "a/b"),
        ({"a/": MLIR, "b/": MLIR, "b/.git": "", "c/": MLIR, "c/CMakeCache.txt": ""}, ".", "a"),
        ({"a/": MLIR, "Makefile": "", "docs/README.md": ""}, "docs", "a"),
        ({"a/x/": MLIR, "b/x/": MLIR}, "b", "b/x"),
        ({"a/": MLIR, "toyforge.yaml": "project: {cmake_args: [-DA=1]}"}, ".", "a"),
        ({"a/": MLIR, "b/c/": "project(c)", "toyforge.yaml": "project: {source: b/c}"}, ".", "b/c"),
    ],
)
def test_where_cmake_starts(tmp_path, monkeypatch, files, here, source):
    monkeypatch.chdir(write(tmp_path, {".git": "", **files}) / here)
    project = project_here(strict=True)
    assert (project.workspace.root, project.source) == (tmp_path, tmp_path / source)


@pytest.mark.parametrize(
    ("files", "cause", "remedy"),
    [
        ({"ch 1/": MLIR, "ch2/": LLVM, "vendor/": MLIR}, "each of ch 1/, ch2/$", "`cd 'ch 1' && toyforge test`"),
        ({"examples/a/": MLIR, "MODULE.bazel": ""}, "builds only with CMake", "--chapter"),
        ({"game/": "project(game)"}, "starts in game/$", "project: source:"),
    ],
)
def test_a_repository_without_one_clear_start_is_refused(tmp_path, monkeypatch, files, cause, remedy):
    monkeypatch.chdir(write(tmp_path, {"README.md": "", **files}))
    with pytest.raises(UsageError, match=cause) as refusal:
        project_here(strict=True)
    assert remedy in refusal.value.remedy


def test_a_project_in_a_subfolder_is_tested_from_the_top(tmp_path, toolchain):
    lists = NO_COMPILER + "find_program(CONFIG llvm-config REQUIRED)\n"
    suites = lit_suite("src/test", {"a": ""}) | lit_suite("tests", {"b": ""}) | lit_suite("other/test", {"c": ""})
    result = toyforge("test", cwd=write(tmp_path, {"README.md": "", "src/": lists, **suites})).check()
    assert result.stderr.count("CMake code starts in src/\n") == 1
    assert (tmp_path / "ran").read_text().split() == [f"{tmp_path}/src/test/a.test", f"{tmp_path}/tests/b.test"]
