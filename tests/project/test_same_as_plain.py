"""toyforge beside plain CMake in an empty folder. With --all, TOY_TEST_COMPARISONS=300 makes a long run of it."""

import os
import shutil

import pytest
from support.harness import run
from support.small_history import CHANGES, History
from support.small_sources import PIECES, SIBLINGS, program
from support.tiny_project import TinyProject, diagnostics_in

COMPARISONS = int(os.environ.get("TOY_TEST_COMPARISONS", "0"))
SEEDS = range(COMPARISONS or len(PIECES))
QUICK_SEEDS = 2
QUICK_CHANGES = 4

_LISTS = """\
cmake_minimum_required(VERSION 3.20)
project(small C CXX)
find_package(MLIR REQUIRED CONFIG)
include_directories(${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall)
link_libraries(LLVMSupport)
"""


def slow_if(is_slow, *values):
    return pytest.param(*values, marks=[pytest.mark.slow] * is_slow)


def plain_shell(project):
    exports = project("env").check().stdout
    return lambda script, *words: run("sh", "-ec", exports + script, "plain", *words, cwd=project.root)


@pytest.fixture(scope="module")
def programs(tmp_path_factory, toolchain):
    """One project with a program for each seed, so that they share precompiled headers as real sources do."""
    project, lists = TinyProject.create(tmp_path_factory.mktemp("programs"), toolchain), _LISTS
    for seed in SEEDS:
        files, macro = program(seed)
        project.write({f"{seed}/{name}": text for name, text in files.items()})
        lists += f"add_executable(p{seed} {seed}/main.cpp)\n"
        lists += f"add_library(s{seed} OBJECT {' '.join(f'{seed}/{name}' for name in SIBLINGS)})\n"
        lists += "".join(f"target_compile_definitions({kind}{seed} PRIVATE {macro})\n" for kind in "ps")
    plain = plain_shell(project.write({"CMakeLists.txt": lists}))
    plain("cmake -G Ninja -B ../plain").check()
    return project, plain


@pytest.mark.parametrize("seed", [slow_if(seed >= QUICK_SEEDS, seed) for seed in SEEDS])
def test_a_program_compiles_fails_and_behaves_the_same(programs, seed):
    project, plain = programs
    expected = plain('ninja -C ../plain "$1"', f"p{seed}")
    for _ in range(2):
        ours = project("build", "--target", f"p{seed}")
        assert (ours.status, project.diagnostics()) == (expected.status, diagnostics_in(expected.stdout))
        if ours.status:
            break
        theirs, mine = (run(tree / f"p{seed}") for tree in (project.root.with_name("plain"), project.tree))
        assert (mine.status, mine.stdout) == (theirs.status, theirs.stdout)
        # An edited source gets a header with the project's own includes too.
        with (project.root / f"{seed}/main.cpp").open("a") as source:
            source.write("// Edited.\n")


def behaviour(tree):
    printed = {name: run(tree / name).stdout for name in ("one", "two") if (tree / name).exists()}
    return printed | {path.name: path.read_text() for path in tree.glob("data/*")}


@pytest.mark.parametrize(
    ("seed", "length"),
    [(0, QUICK_CHANGES), *(slow_if(True, 1 + seed, len(CHANGES)) for seed in range(COMPARISONS // len(CHANGES) + 1))],
)
def test_after_each_change_a_clone_is_as_a_fresh_one(tmp_path, toolchain, seed, length):
    history = History(seed)
    first = TinyProject.create(tmp_path, toolchain)
    clones = [first, first.clone(tmp_path / "elsewhere/second")]
    for clone in clones:
        history.write_to(clone.root)
        clone("test").check()
    plain = plain_shell(first)
    changes = history.chance.sample(CHANGES, length)
    for count, change in enumerate(changes, 1):
        history.change(change)
        clone = history.chance.choice(clones)
        history.write_to(clone.root)
        ours = clone("test").status, behaviour(clone.tree)

        fresh = tmp_path / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        script = 'cd "$3"; cmake --preset usual -G Ninja -B "$1"; export MOOD="$2"; cd "$1"; ninja; ctest'
        status = plain(script, fresh, history.preset["environment"]["MOOD"], clone.root).status
        assert ours == (min(status, 1), behaviour(fresh)), [each.__name__ for each in changes[:count]]
