"""After any change to Toy's sources, an incremental build gives what a cold one gives."""

import json
import os
import random
import shutil

import pytest
from support.checkout import Checkout, compiles
from support.harness import run
from support.miniature import DRIVER, EMPTY, NAME, STATUS, held_in_a_compile, symbol

from toyforge.base.files import sha256_of

PROGRAM = "build/chapter1/toyc-ch1"
LONG_AGO = (1_000_000_000, 1_000_000_000)


def build(checkout):
    return checkout("build", "--chapter", "1")


def plain_cmake(checkout):
    return checkout.shell(checkout("env").check().stdout + "cmake --build --preset build --target toyc-ch1")


def result_of(checkout):
    """Build, and return the manifest, which has the program's hash, and the readable chapters."""
    build(checkout).check()
    manifest = json.loads((checkout / "build/manifest.json").read_text())
    assert manifest["outputs"] == {"toyc-ch1": sha256_of(checkout / PROGRAM)}
    readable = checkout / "build/src"
    return manifest, {path.relative_to(readable): path.is_dir() or path.read_bytes() for path in readable.rglob("*")}


def cold_result_of(checkout):
    cold = Checkout(checkout.root.with_name("cold"), checkout.env)
    shutil.rmtree(cold.root, ignore_errors=True)
    shutil.copytree(checkout.root, cold.root, ignore=shutil.ignore_patterns("build", ".git"))
    return result_of(cold)


EDITS = [
    (NAME, "first", "second"),
    ("toy/include/toy/Dialect.td", "let name = Name", 'let name = Name # "s"'),
    (STATUS, "11", "12"),
    (DRIVER, "//% if ir\n        int later;\n", "//% if not ir\n" + symbol("earlier")),
    (EMPTY, "\n", symbol("copied") + "//% if ir\n#error\n//% endif\n"),
    ("toy/precompiled/Support.h", "\n", "\n" + symbol("precompiled")),
    ("toyforge/tutorial/generator/templates/targets.cmake.jinja", "set(tables", "add_link_options(-s)\nset(tables"),
    ("toy/cmake/Toy.cmake", "-Wl,--gc-sections", "-Wl,--gc-sections -Wl,-z,execstack"),
    ("llvm/ClangAndLld.cmake", "-fuse-ld=lld", '"-fuse-ld=lld -Wl,--build-id=md5"'),
]


def test_every_kind_of_edit_reaches_the_program_though_its_time_is_old(mini):
    build(mini).check()
    for name, old, new in EDITS:
        before = sha256_of(mini / PROGRAM)
        mini.edit(name, old, new)
        os.utime(mini / name, LONG_AGO)
        incremental = result_of(mini)
        assert sha256_of(mini / PROGRAM) != before, name
    assert incremental == cold_result_of(mini)


class History:
    """The things that people do to a source tree. Each edit adds a symbol, so that it shows in the program."""

    def __init__(self, checkout, seed):
        self.checkout, self.chance, self.count = checkout, random.Random(seed), 0
        self.folder = checkout / "toy/lib"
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

    def new_symbol(self):
        self.count += 1
        return symbol(f"symbol{self.count}")

    def edit(self):
        headers = (self.checkout / "toy/include/toy").glob("*.h")
        path = self.chance.choice(sorted([*self.folder.glob("*.cpp"), *headers, self.checkout / DRIVER]))
        path.write_text(path.read_text() + self.new_symbol())
        return path

    def edit_with_an_old_time(self):
        os.utime(self.edit(), LONG_AGO)

    def add(self):
        (self.folder / f"Added{self.count}.cpp").write_text(self.new_symbol())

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


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TOY_TEST_HISTORIES", "1"))))
def test_random_changes(mini, seed):
    history = History(mini, seed)
    build(mini).check()
    changes = history.chance.sample(History.CHANGES, len(History.CHANGES))
    for number, change in enumerate(changes):
        change(history)
        assert result_of(mini) == cold_result_of(mini), [each.__name__ for each in changes[: number + 1]]
        assert compiles(build(mini)) == 0


def test_a_restored_file_is_compiled_again_and_left_as_it_is(mini, tmp_path):
    aside = shutil.copy2(mini / STATUS, tmp_path / "aside")
    clean = result_of(mini)
    for builder in (build, plain_cmake):
        mini.edit(STATUS, "11", "12")
        builder(mini).check()
        assert run(mini / PROGRAM).status == 12
        assert (mini / "build/manifest.json").exists() == (builder is build)
        shutil.copy2(aside, mini / STATUS)
        assert compiles(build(mini)) == 1
        assert json.loads((mini / "build/manifest.json").read_text()) == clean[0]
        assert (mini / STATUS).stat().st_mtime_ns == aside.stat().st_mtime_ns

    (mini / STATUS).chmod(0o600)
    assert compiles(build(mini)) == 0
    mini.edit(STATUS, "11", "typo")
    build(mini).refused(1, "typo")
    assert not (mini / "build/manifest.json").exists()


def test_a_save_during_the_build_gets_no_manifest(mini):
    with held_in_a_compile(mini, "build", "--chapter", "1") as process:
        (mini / EMPTY).write_text(symbol("saved"))
    assert "changed during the build" in process.communicate()[1]
    assert not (mini / "build/manifest.json").exists()
    build(mini).check()
    assert b"saved\0" in (mini / PROGRAM).read_bytes()


@pytest.mark.slow
def test_plain_cmake_follows_a_rename_and_nothing_damaged_in_the_tree_is_fatal(mini):
    clean = result_of(mini)
    (tree,) = (mini / "build/trees").iterdir()
    for name in ("manifest.json", "inputs.json", "generated/variants/.generated.json"):
        assert (tree / name).exists()
        (tree / name).write_text("")
    (tree / "CMakeCache.txt").unlink()
    (mini / "build/src/chapter1/.generated.json").write_text("{")
    assert result_of(mini) == clean

    (mini / EMPTY).rename(mini / "toy/lib/Renamed.cpp")
    (tree / "generated/variants/chapter1/tools/toyc.cpp").unlink()
    assert "Renamed.cpp.o" in plain_cmake(mini).check().stdout


@pytest.mark.slow
def test_a_header_that_comes_to_differ_between_chapters_through_the_catalog_alone(mini):
    mini.edit(STATUS, "\n", f"\n//% if extra\n{symbol('extra')}//% endif\n")
    mini.edit("toy/chapters.yaml", "ir: {summary: none}", "ir: {summary: none}\n          extra: {summary: extra}")
    mini.edit("toy/chapters.yaml", "1: [frontend]", "1: [frontend, extra]")
    build(mini).check()
    assert b"extra\0" in (mini / PROGRAM).read_bytes()
    mini.edit("toy/chapters.yaml", "1: [frontend, extra], 2: [ir]", "1: [frontend], 2: [ir, extra]")
    build(mini).check()
    assert b"extra\0" not in (mini / PROGRAM).read_bytes()
