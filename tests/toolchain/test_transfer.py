"""Export and import."""

import json
import os
import re
from pathlib import Path

import pytest
from support.harness import ROOT, run, wait_until

from toyforge.base.files import sha256_of


@pytest.fixture
def exported(tiny, server):
    prefix = tiny.build()
    archive = server.folder / "export.tar.zst"
    tiny.checkout("toolchain-export", "--output", archive).check()
    return prefix, archive


def test_an_export_is_the_same_from_any_copy_and_imports_anywhere(tiny, exported, server, tmp_path):
    _, archive = exported
    tiny.checkout("toolchain-export", "--output", archive).refused(2, "exists")
    tiny.checkout("toolchain-remove", "source").check()

    server.cut_after = archive.stat().st_size // 2 + 1
    elsewhere = tmp_path / "else where"
    tiny.checkout("toolchain-import", f"{server.url}/{archive.name}", "--prefix", elsewhere, umask=0o077).check()
    assert run(elsewhere / "bin/greet").stdout == "hello\n"
    os.utime(elsewhere / "bin/greet", (0, 0))
    tiny.checkout("toolchain-export", "--name", elsewhere, "--output", tmp_path / "again").check()
    assert sha256_of(tmp_path / "again") == sha256_of(archive)

    in_cache = tiny.checkout("toolchain-import", archive, "--sha256", sha256_of(archive)).check().stdout.strip()
    assert Path(in_cache).parent == tiny.cache / "toolchains"


def test_damaged_unsafe_and_foreign_archives_install_nothing(tiny, exported, tmp_path):
    prefix, archive = exported

    def refuses(content, words):
        (tmp_path / "bad").write_bytes(content)
        tiny.checkout("toolchain-import", tmp_path / "bad", "--prefix", tmp_path / "target").refused(1, words)
        assert not any((tmp_path / "target").glob("*"))

    def export_again():
        archive.unlink()
        tiny.checkout("toolchain-export", "--output", archive).check()
        return archive.read_bytes()

    good = archive.read_bytes()
    refuses(b"", "not an exported toolchain")
    refuses(good[:-100], "cut short")
    refuses(good[:500] + bytes([good[500] ^ 1]) + good[501:], "damaged")
    refuses(good.replace(b"toolchain-archive 1", b"toolchain-archive 2"), "later format")
    (prefix / "way out").symlink_to(tmp_path)
    refuses(export_again(), "unsafe")
    manifest = prefix / "toyforge-toolchain.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"platform": "linux-riscv64"}))
    refuses(export_again(), "is for linux-riscv64")


def test_importing_again_repairs_the_copy_that_is_named(tiny, exported, tmp_path):
    in_cache, archive = exported
    mine = tmp_path / "my llvm"
    tiny.checkout("toolchain-import", archive, "--prefix", mine).check()
    (mine / "bin/notes.txt").write_text("mine")
    assert "Repairing" not in tiny.checkout("toolchain-import", archive, "--prefix", mine).check().stderr

    for prefix, options in [(mine, ["--prefix", mine]), (in_cache, [])]:
        greet = prefix / "bin/greet"
        for damage in (
            greet.unlink,
            lambda greet=greet: greet.write_bytes(bytes(greet.stat().st_size)),
            lambda prefix=prefix: (prefix / "toyforge-toolchain.json").write_text(""),
        ):
            damage()
            assert f"Repairing {prefix}" in tiny.checkout("toolchain-import", archive, *options).check().stderr
            assert run(greet).stdout == "hello\n"
    assert (mine / "bin/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text(""), lambda path: path.write_text("{}")])
def test_a_toolchain_without_its_manifest_is_listed_reinstalled_and_removed(checkout, damage):
    cache = checkout.use_empty_cache()
    checkout.edit("llvm/toolchains.yaml", "[SDK, options]", "[]")
    export = ROOT / "tests/stored/export.1.tar.zst"
    prefix = Path(checkout("toolchain-import", export).check().stdout.strip())
    damage(prefix / "toyforge-toolchain.json")
    assert re.search(rf"source +damaged +{prefix}", checkout("toolchain-list").check().stdout)
    checkout("toolchain-import", export).check()
    assert "damaged" not in checkout("toolchain-list").check().stdout.replace(str(cache), "")
    for name in ("source", prefix.name, prefix):
        damage(prefix / "toyforge-toolchain.json")
        checkout("toolchain-remove", name).check()
        assert [path for path in cache.rglob("*") if not path.is_dir()] == []
        checkout("toolchain-import", export).check()


def test_the_next_export_removes_the_draft_of_a_killed_one(checkout, prebuilt, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    process = checkout.start("toolchain-export", "--name", "prebuilt", "--output", folder)
    wait_until(lambda: any(path.stat().st_size for path in folder.rglob("draft")), "the export is under way")
    process.kill()
    process.communicate()

    checkout.use_empty_cache()
    checkout.edit("llvm/toolchains.yaml", "[SDK, options]", "[]")
    checkout("toolchain-import", ROOT / "tests/stored/export.1.tar.zst").check()
    checkout("toolchain-export", "--name", "source", "--output", folder / "another name").check()
    assert [path.name for path in folder.iterdir()] == ["another name"]
