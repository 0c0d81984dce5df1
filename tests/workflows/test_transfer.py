"""Export and import."""

import json
import os
from pathlib import Path

import pytest
from support.harness import run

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
