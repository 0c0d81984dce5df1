"""Export and import, of a toolchain from the tiny channel."""

import json
import os
import re
from pathlib import Path

import pytest
from support.harness import run, wait_until
from support.tiny_channel import installed

from toyforge.base.files import sha256_of

MANIFEST = "toyforge-toolchain.json"


@pytest.fixture
def prefix(checkout, cache):
    """An installed toolchain that has a program and a link to it."""
    prefix = installed(checkout)
    (prefix / "bin/greet").write_text("#!/bin/sh\necho hello\n")
    (prefix / "bin/greet").chmod(0o755)
    (prefix / "bin/welcome").symlink_to("greet")
    return prefix


@pytest.fixture
def archive(checkout, server, prefix):
    return Path(checkout("toolchain-export", "--output", server.folder).check().stdout.strip())


def test_an_export_is_the_same_from_any_copy_and_imports_anywhere(checkout, server, prefix, archive, tmp_path):
    checkout("toolchain-export", "--output", archive).refused(2, "exists")
    checkout("toolchain-remove", "prebuilt").check()

    server.faults = iter(["cut"])
    elsewhere = tmp_path / "else where"
    checkout("toolchain-import", f"{server.url}/{archive.name}", "--prefix", elsewhere, umask=0o077).check()
    assert run(elsewhere / "bin/welcome").stdout == "hello\n"
    os.utime(elsewhere / "bin/greet", (0, 0))
    checkout("toolchain-export", elsewhere, "--output", tmp_path / "again").check()
    assert sha256_of(tmp_path / "again") == sha256_of(archive)

    checkout("toolchain-import", archive, "--sha256", "0" * 64).refused(1, sha256_of(archive))
    assert checkout("toolchain-import", archive, "--sha256", sha256_of(archive)).check().stdout == f"{prefix}\n"


def test_damaged_unsafe_and_foreign_archives_install_nothing(checkout, prefix, archive, tmp_path):
    def refuses(content, words):
        (tmp_path / "bad").write_bytes(content)
        checkout("toolchain-import", tmp_path / "bad", "--prefix", tmp_path / "target").refused(1, words)
        assert not any((tmp_path / "target").glob("*"))

    def export_again():
        archive.unlink()
        checkout("toolchain-export", prefix, "--output", archive).check()
        return archive.read_bytes()

    good = archive.read_bytes()
    refuses(b"", "not an exported toolchain")
    refuses(good[:-100], "cut short")
    refuses(good[:200] + bytes([good[200] ^ 1]) + good[201:], "damaged")
    refuses(good.replace(b"toolchain-archive 1", b"toolchain-archive 2"), "later format")
    (prefix / "way out").symlink_to(tmp_path)
    refuses(export_again(), "unsafe")
    manifest = prefix / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"platform": "linux-riscv64"}))
    refuses(export_again(), "is for linux-riscv64")


def test_importing_again_repairs_the_copy_that_is_named(checkout, prefix, archive, tmp_path):
    mine = tmp_path / "my llvm"
    checkout("toolchain-import", archive, "--prefix", mine).check()
    (mine / "bin/notes.txt").write_text("mine")
    assert "Repairing" not in checkout("toolchain-import", archive, "--prefix", mine).check().stderr

    def blank(path):
        path.write_bytes(bytes(path.stat().st_size))

    for copy, options in [(mine, ["--prefix", mine]), (prefix, [])]:
        for damage, name in [(Path.unlink, "bin/greet"), (blank, "bin/greet"), (blank, MANIFEST)]:
            damage(copy / name)
            assert f"Repairing {copy}" in checkout("toolchain-import", archive, *options).check().stderr
            assert run(copy / "bin/greet").stdout == "hello\n"
    assert (mine / "bin/notes.txt").read_text() == "mine"


def test_a_toolchain_without_its_manifest_is_listed_removed_and_replaced(checkout, cache, prefix, archive):
    manifest = prefix / MANIFEST
    for content, name in [(None, "prebuilt"), ("", prefix.name), ("{}", prefix)]:
        manifest.unlink()
        if content is not None:
            manifest.write_text(content)
        assert re.search(rf"prebuilt +damaged +{prefix}", checkout("toolchain-list").check().stdout)
        checkout("toolchain-remove", name).check()
        assert [path for path in (cache / "toolchains").rglob("*") if not path.is_dir()] == []
        checkout("toolchain-import", archive).check()
    for repair in (["toolchain-import", archive], ["toolchain-install"]):
        manifest.unlink()
        checkout(*repair).check()
        assert manifest.exists()


def test_the_next_export_removes_the_draft_of_a_killed_one(checkout, prefix, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    # Opening a pipe that nobody writes to stops the export.
    os.mkfifo(prefix / "pipe")
    process = checkout.start("toolchain-export", "--output", folder)
    wait_until(lambda: any(folder.rglob("draft")), "the export is under way")
    process.kill()
    process.communicate()

    (prefix / "pipe").unlink()
    checkout("toolchain-export", "--output", folder / "another name").check()
    assert [path.name for path in folder.iterdir()] == ["another name"]
