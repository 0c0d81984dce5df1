"""Real builds in a copy of the project whose path has a space. Early chapters keep them short."""

import json
import os
import shutil
import signal

import pytest
from support.checkout import compiles
from support.harness import processes_mentioning, run, wait_until

from toyforge.base.files import sha256_of


@pytest.fixture(autouse=True)
def without_ccache(checkout, toolchain):
    checkout.env |= {"TOYFORGE_CCACHE": "false", "TOYFORGE_TOOLCHAIN": str(toolchain.prefix)}


@pytest.fixture
def hostile(tmp_path):
    """The variables of an active conda environment that holds another LLVM. Whatever is used of it fails."""
    other = tmp_path / "other"
    for name in ("clang", "clang++", "ld.lld", "mlir-tblgen", "cmake", "ninja", "ccache"):
        (other / "bin").mkdir(parents=True, exist_ok=True)
        (other / "bin" / name).symlink_to(shutil.which("false"))
    for name, text in [("lib/cmake/mlir/MLIRConfig.cmake", "message(FATAL_ERROR leak)"), ("include/vector", "#error")]:
        (other / name).parent.mkdir(parents=True)
        (other / name).write_text(text)
    paths = {"CONDA_PREFIX": other, "CMAKE_PREFIX_PATH": other, "CPATH": other / "include"}
    flags = {"CXX": "false", "CXXFLAGS": "--bad", "LDFLAGS": "--bad", "PATH": f"{other}/bin:{os.environ['PATH']}"}
    return flags | {name: str(path) for name, path in paths.items()}


def test_one_chapter_alone_then_nothing_then_plain_cmake_in_the_same_tree(checkout, hostile):
    assert compiles(checkout("build", "--chapter", "1", env=hostile)) > 0
    assert [path.name for path in (checkout / "build").glob("chapter*")] == ["chapter1"]
    assert compiles(checkout("build", "--chapter", "1")) == 0
    manifest = json.loads((checkout / "build/manifest.json").read_text())
    assert manifest["outputs"] == {"toyc-ch1": sha256_of(checkout / "build/chapter1/toyc-ch1")}

    checkout.edit("toy/lib/Frontend/Dump.cpp", '"Module:', '"Program:')
    script = checkout("env").check().stdout + (
        "cmake --preset ninja-clang-lld-linux && cmake --build --preset build --target toyc-ch1"
        " && ./build/chapter1/toyc-ch1 -emit=ast < examples/first.toy"
    )
    result = run("sh", "-c", script, cwd=checkout.root, env=hostile).check()
    assert "Program:" in result.stderr
    assert result.stdout.count("Building CXX") == 1


def test_every_kind_of_edit_gives_the_result_of_a_cold_build(checkout):
    binary = checkout / "build/chapter2/toyc-ch2"
    result = checkout("build", "--chapter", "2").check()
    assert "warning" not in result.stderr

    for name, old, new in [
        ("toy/include/toy/Dialect/Dialect.td", "let summary", "let sumary"),
        ("toy/include/toy/Dialect/Ops.td", "let hasVerifier", "let hasVerifir"),
        ("toy/include/toy/Frontend/AST.h", "char symbol", "chr symbol"),
        ("toy/tools/toyc.cpp", "return showAST", "return showAst"),
    ]:
        line = checkout.edit(name, old, new)
        checkout("build", "--chapter", "2").refused(1, f"{checkout / name}:{line}:")
        checkout.edit(name, new, old)

    hashes = [sha256_of(binary)]
    for name, old, new in [
        ("toy/include/toy/Dialect/Ops.td", "Optional<Toy_Type>:$input", "Optional<AnyTensor>:$input"),
        ("toy/include/toy/IRGen/Support.h", "is already defined", "exists"),
        ("toy/lib/Frontend/Parser.cpp", "//% if not structs", "//% if structs"),
        ("toy/lib/Hardening/InputGuards.cpp", "MiB = 1024;", "MiB = 512;\n//% if structs\n#error\n//% endif"),
        ("toy/precompiled/IR.h", "// Precompiled", "static int precompiled = rand();\n//"),
        ("toyforge/tutorial/generator/templates/targets.cmake.jinja", "set(tables", "add_link_options(-s)\nset(tables"),
        ("toy/cmake/Toy.cmake", "-Wl,--gc-sections", "-Wl,--no-gc-sections"),
    ]:
        checkout.edit(name, old, new)
        checkout("build", "--chapter", "2").check()
        hashes.append(sha256_of(binary))
    assert len(set(hashes)) == len(hashes)
    checkout("clean").check()
    assert not (checkout / "build").exists()
    checkout("build", "--chapter", "2").check()
    assert sha256_of(binary) == hashes[-1]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_stopped_build_leaves_no_child_and_the_next_one_succeeds(checkout, number, status):
    process = checkout.start("build")
    wait_until(lambda: processes_mentioning(f"-c {checkout.root}"), "a compiler runs")
    process.send_signal(number)
    _, stderr = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in stderr) == (status, False)
    wait_until(lambda: not processes_mentioning(checkout.root), "the children have gone", seconds=5)
    checkout("test-examples", "--chapter", "1").check()


def test_two_builds_at_once_share_the_work(checkout):
    processes = [checkout.start("build", "--chapter", "1") for _ in range(2)]
    messages = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert "Waiting for another run" in messages
    assert "with 0 compiles" in messages


def test_a_moved_checkout_builds_and_clean_keeps_what_is_not_ours(checkout):
    checkout("build", "--chapter", "1").check()
    checkout.root = checkout.root.rename(checkout.root.with_name("moved"))
    checkout("test-examples", "--chapter", "1").check()
    assert len(list((checkout / "build/trees").iterdir())) == 1

    (link := checkout / "build/chapter1/toyc-ch1").unlink()
    link.write_text("mine")
    checkout("build", "--chapter", "1").refused(1, "is not toyforge's link")
    assert link.read_text() == "mine"
    link.unlink()

    kept = [checkout / "build/notes.txt", checkout / "build/src/chapter1/lib/Frontend/Lexer.cpp"]
    for path in kept:
        path.write_text("mine")
    checkout("build", "--chapter", "1").refused(1, "has been edited", "toy/lib/Frontend/Lexer.cpp")
    assert checkout("clean").check().stderr.count("Kept") == 2
    assert sorted(path for path in (checkout / "build").rglob("*") if not path.is_dir()) == kept


def test_two_builds_under_different_conditions_are_identical(checkout):
    result = checkout("reproduce", "--chapter", "2").check()
    assert "identical" in result.stdout
    assert ("only the user's name" in result.stderr) == bool(run("unshare", "--map-user=1", "true").status)
    checkout.edit("toy/lib/Frontend/Dump.cpp", '"Module:\\n"', "__TIMESTAMP__")
    checkout.edit("toy/lib/Frontend/Dump.cpp", "#include", '#pragma clang diagnostic ignored "-Wdate-time"\n#include')
    result = checkout("reproduce", "--chapter", "1")
    assert result.status == 1
    assert ".rodata" in result.stdout
    assert "objects Frontend.Dump" in result.stdout


def test_a_toolchain_without_all_of_mlir_says_how_to_get_chapter_8(checkout):
    lookup = checkout / "toy/cmake/AllOfMLIR.cmake"
    lookup.write_text(lookup.read_text().replace("set(registries ", "set(registries NoToolchainHasThis "))
    checkout("build", "--chapter", "8").refused(1, "toyc-ch8 needs all of MLIR's libraries", "llvm-build --full")
