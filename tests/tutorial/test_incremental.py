"""After any change to the sources, an incremental build gives what a cold one gives."""

import json
import os
import random
import shutil

import pytest
from support.checkout import Checkout, compiles
from support.harness import run, wait_until

from toyforge.base.files import sha256_of

PROGRAM = "build/chapter1/toyc-ch1"
DUMP = "toy/lib/Frontend/Dump.cpp"
LONG_AGO = (1_000_000_000, 1_000_000_000)


@pytest.fixture(autouse=True)
def without_ccache(checkout, toolchain):
    checkout.env |= {"TOYFORGE_CCACHE": "false", "TOYFORGE_TOOLCHAIN": str(toolchain.prefix)}


def build(checkout, chapter=1):
    return checkout("build", "--chapter", chapter)


def plain_cmake(checkout):
    script = "cmake --preset ninja-clang-lld-linux > /dev/null && cmake --build --preset build --target toyc-ch1"
    return run("sh", "-c", checkout("env").check().stdout + script, cwd=checkout.root)


def heading(checkout):
    return run(checkout / PROGRAM, "-emit=ast", stdin="def f() {}").check().stderr.split()[0]


class History:
    """The things that people do to a source tree. Each edit adds a symbol, so that it shows in the program."""

    def __init__(self, checkout, seed):
        self.checkout, self.chance, self.count = checkout, random.Random(seed), 0
        self.folder = checkout / "toy/lib/Frontend"
        self.backup = checkout.root.with_name("backup")
        self.git("init", "--initial-branch=one")
        self.commit()
        self.git("branch", "two")
        self.branches = ["two", "one"]
        shutil.copytree(checkout / "toy", self.backup)
        self.add()

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
        run("git", *identity, *arguments, cwd=self.checkout.root).check()

    def commit(self):
        self.git("add", "toy")
        self.git("commit", "--allow-empty", "-m", "step")

    def symbol(self):
        self.count += 1
        return f"[[gnu::used, gnu::retain]] inline int symbol{self.count} = {self.count};\n"

    def pick(self):
        headers = (self.checkout / "toy/include/toy/Frontend").glob("*.h")
        return self.chance.choice(sorted([*self.folder.glob("*.cpp"), *headers]))

    def edit(self):
        path = self.pick()
        path.write_text(path.read_text() + self.symbol())
        return path

    def edit_with_an_old_time(self):
        os.utime(self.edit(), LONG_AGO)

    def add(self):
        (self.folder / f"Added{self.count}.cpp").write_text(self.symbol())

    def delete(self):
        for path in sorted(self.folder.glob("Added*.cpp"))[:1]:
            path.unlink()

    def rename(self):
        path = self.chance.choice(sorted(self.folder.glob("*.cpp")))
        path.rename(path.with_stem(f"{path.stem}Moved"))

    def restore_the_backup(self):
        """As `tar x` or `rsync -a` would: every file and folder gets its old time back."""
        shutil.rmtree(self.checkout / "toy")
        shutil.copytree(self.backup, self.checkout / "toy")

    def switch_branch(self):
        self.commit()
        self.branches.reverse()
        self.git("switch", self.branches[-1])

    CHANGES = (edit, edit_with_an_old_time, add, delete, rename, restore_the_backup, switch_branch)


def result_of(checkout):
    build(checkout).check()
    manifest = json.loads((checkout / "build/manifest.json").read_text())
    assert manifest["outputs"] == {"toyc-ch1": sha256_of(checkout / PROGRAM)}
    readable = checkout / "build/src"
    return manifest, {path.relative_to(readable): path.is_dir() or path.read_bytes() for path in readable.rglob("*")}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TOY_TEST_HISTORIES", "1"))))
def test_random_changes(checkout, tmp_path, seed):
    history = History(checkout, seed)
    build(checkout).check()
    changes = history.chance.sample(History.CHANGES, len(History.CHANGES))
    for number, change in enumerate(changes):
        change(history)
        incremental = result_of(checkout)
        assert compiles(build(checkout)) == 0
        cold = Checkout(tmp_path / "cold", checkout.env)
        shutil.copytree(checkout.root, cold.root, ignore=shutil.ignore_patterns("build", ".git"))
        assert incremental == result_of(cold), [each.__name__ for each in changes[: number + 1]]
        shutil.rmtree(cold.root)


def test_a_restored_file_is_compiled_again_and_left_as_it_is(checkout, tmp_path):
    shutil.copy2(checkout / DUMP, tmp_path / "aside")
    clean = result_of(checkout)
    for builder in (build, plain_cmake):
        checkout.edit(DUMP, '"Module:', '"Edited:')
        builder(checkout).check()
        assert heading(checkout) == "Edited:"
        assert (checkout / "build/manifest.json").exists() == (builder is build)
        shutil.copy2(tmp_path / "aside", checkout / DUMP)
        assert compiles(build(checkout)) == 1
        assert result_of(checkout) == clean
        assert (checkout / DUMP).stat().st_mtime_ns == (tmp_path / "aside").stat().st_mtime_ns

    (checkout / DUMP).chmod(0o600)
    assert compiles(build(checkout)) == 0
    checkout.edit(DUMP, '"Module:', "typo")
    build(checkout).refused(1, "typo")
    assert not (checkout / "build/manifest.json").exists()


def test_every_kind_of_input_counts_with_an_old_time(checkout):
    binary = checkout / "build/chapter2/toyc-ch2"
    build(checkout, 2).check()
    hashes = [sha256_of(binary)]
    for name, old, new in [
        ("toy/include/toy/Dialect/Ops.td", "Optional<Toy_Type>:$input", "Optional<AnyTensor>:$input"),
        ("toyforge/tutorial/generator/templates/targets.cmake.jinja", "set(tables", "add_link_options(-s)\nset(tables"),
        ("toy/cmake/Toy.cmake", "-Wl,--gc-sections", "-Wl,--no-gc-sections"),
        ("llvm/ClangAndLld.cmake", "-fuse-ld=lld", '"-fuse-ld=lld -Wl,--build-id=md5"'),
    ]:
        checkout.edit(name, old, new)
        os.utime(checkout / name, LONG_AGO)
        build(checkout, 2).check()
        hashes.append(sha256_of(binary))
    assert len(set(hashes)) == len(hashes)


def test_a_save_during_the_build_gets_no_manifest(checkout):
    process = checkout.start("build", "--chapter", "1")
    wait_until(lambda: any((checkout / "build").glob("trees/*/CMakeFiles/Frontend.Dump*/**/*.o")), "it is compiled")
    checkout.edit(DUMP, '"Module:', '"Edited:')
    assert "changed during the build" in process.communicate()[1]
    assert not (checkout / "build/manifest.json").exists()
    build(checkout).check()
    assert heading(checkout) == "Edited:"


def test_plain_cmake_follows_a_rename_and_nothing_damaged_in_the_tree_is_fatal(checkout):
    clean = result_of(checkout)
    (tree,) = (checkout / "build/trees").iterdir()
    for name in ("manifest.json", "inputs.json", "generated/variants/.generated.json"):
        (tree / name).write_text("")
    (tree / "CMakeCache.txt").unlink()
    (checkout / "build/src/chapter1/.generated.json").write_text("{")
    assert result_of(checkout) == clean

    (checkout / DUMP).rename(checkout / "toy/lib/Frontend/Show.cpp")
    (tree / "generated/variants/chapter1/tools/toyc.cpp").unlink()
    script = checkout("env").check().stdout + "cmake --build --preset build --target toyc-ch1"
    assert "Show.cpp.o" in run("sh", "-c", script, cwd=checkout.root).check().stdout


def test_a_header_that_comes_to_differ_between_chapters_through_the_catalog_alone(checkout):
    header = "toy/include/toy/Frontend/Lexer.h"
    checkout.edit(header, "\n\n", "\n//% if extra\n[[gnu::used, gnu::retain]] static int extra;\n//% endif\n")
    checkout.edit("toy/lib/Frontend/Lexer.cpp", "\n\n", "\n//% if ir\nint onlyLater;\n//% endif\n")
    checkout.edit("toy/chapters.yaml", "features:\n", "features:\n  extra: {summary: extra}\n")
    checkout.edit("toy/chapters.yaml", "1: [frontend]", "1: [frontend, extra]")
    build(checkout).check()
    assert b"extra\0" in (checkout / PROGRAM).read_bytes()
    checkout.edit("toy/chapters.yaml", "1: [frontend, extra]\n  2: [ir]", "1: [frontend]\n  2: [ir, extra]")
    build(checkout).check()
    assert b"extra\0" not in (checkout / PROGRAM).read_bytes()
