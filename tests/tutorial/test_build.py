"""`build` and `env` for Toy, in a copy whose path has a space."""

import json
import os
import shutil
import signal

import pytest
from support.checkout import compiles
from support.harness import processes_mentioning, run, wait_until
from support.miniature import DRIVER, EMPTY, NAME, STATUS, held_in_a_compile

from toyforge.base.files import sha256_of

PROGRAM = "build/chapter1/toyc-ch1"


@pytest.fixture
def another_llvm(tmp_path):
    """The variables of an active conda environment that holds another LLVM. Whatever is used of it fails."""
    other = tmp_path / "other"
    for name in ("clang", "clang++", "ld.lld", "mlir-tblgen", "cmake", "ninja", "ccache"):
        (other / "bin").mkdir(parents=True, exist_ok=True)
        (other / "bin" / name).symlink_to(shutil.which("false"))
    for name, text in [("lib/cmake/mlir/MLIRConfig.cmake", "message(FATAL_ERROR leak)"), ("include/stdio.h", "#error")]:
        (other / name).parent.mkdir(parents=True)
        (other / name).write_text(text)
    paths = {"CONDA_PREFIX": other, "CMAKE_PREFIX_PATH": other, "CPATH": other / "include"}
    flags = {"CXX": "false", "CXXFLAGS": "--bad", "LDFLAGS": "--bad", "PATH": f"{other}/bin:{os.environ['PATH']}"}
    return flags | {name: str(path) for name, path in paths.items()}


def test_one_chapter_alone_then_nothing_then_plain_cmake_in_the_same_tree(mini, another_llvm):
    first = mini("build", "--chapter", "1", env=another_llvm)
    assert compiles(first) == 3
    assert first.stdout == f"{mini / PROGRAM}\n"
    assert [path.name for path in (mini / "build").glob("chapter*")] == ["chapter1"]
    assert compiles(mini("build", "--chapter", "1")) == 0
    manifest = json.loads((mini / "build/manifest.json").read_text())
    assert manifest["outputs"] == {"toyc-ch1": sha256_of(mini / PROGRAM)}

    mini.edit(NAME, "first", "second")
    script = "cmake --preset ninja-clang-lld-linux && cmake --build --preset build --target toyc-ch1"
    printed = mini.shell(mini("env").check().stdout + script, env=another_llvm).check().stdout
    assert printed.count("Building CXX") == 1
    assert run(mini / PROGRAM).stdout == "second\n"


def test_an_error_names_its_line_in_toy(mini):
    """Chapter 1 compiles a copy of each file that has a condition, and the others where they stand."""
    for name, old, new in [
        ("toy/include/toy/Dialect.td", "let name", "let nome"),
        (NAME, "defvar", "defvor"),
        ("toy/include/toy/Dialect.h", "const char", "const chr"),
        (STATUS, "#define", "#defone"),
        (DRIVER, "puts(name)", "puts(nome)"),
    ]:
        line = mini.edit(name, old, new)
        mini("build", "--chapter", "1").refused(1, f"{mini / name}:{line}:")
        mini.edit(name, new, old)


def test_a_stopped_build_leaves_no_child_and_the_next_one_succeeds(mini):
    for number, status in [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]:
        with held_in_a_compile(mini, "build", "--chapter", "1") as process:
            process.send_signal(number)
            _, stderr = process.communicate(timeout=120)
            assert (process.returncode, "Traceback" in stderr) == (status, False)
            wait_until(lambda: not processes_mentioning(mini.root), "the children have gone")
    (mini / EMPTY).write_text("")
    mini("build", "--chapter", "1").check()
    assert run(mini / PROGRAM).stdout == "first\n"


def test_a_second_build_waits_for_the_first_and_finds_its_work_done(mini, tmp_path):
    log = tmp_path / "log"
    with held_in_a_compile(mini, "build", "--chapter", "1") as first, log.open("w") as file:
        second = mini.start("build", "--chapter", "1", stderr=file)
        wait_until(lambda: "Waiting for another run" in log.read_text(), "the second build waits")
    assert [process.wait(120) for process in (first, second)] == [0, 0]
    assert "with 0 compiles" in log.read_text()


def test_a_moved_checkout_builds_and_loses_its_old_tree(mini):
    mini("build", "--chapter", "1").check()
    mini.root = mini.root.rename(mini.root.with_name("moved"))
    mini.edit(NAME, "first", "moved")
    mini("build", "--chapter", "1").check()
    assert run(mini / PROGRAM).stdout == "moved\n"
    assert len(list((mini / "build/trees").iterdir())) == 1


@pytest.mark.slow
def test_a_toolchain_without_all_of_mlir_says_how_to_get_chapter_8(checkout):
    checkout.edit("toy/cmake/AllOfMLIR.cmake", "foreach(library IN LISTS registries", "foreach(library NoSuchLibrary")
    checkout("build", "--chapter", "8").refused(1, "toyc-ch8 needs all of MLIR's libraries", "llvm-build --full")
