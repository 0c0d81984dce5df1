import io
import shutil
import tarfile

import pytest
import zstandard
from support.harness import run
from support.tiny_llvm import SOURCE

from toyforge.base import archives
from toyforge.base.errors import ArchiveError
from toyforge.toolchain.archive import is_unpacked_in, unpack_archive
from toyforge.toolchain.source.plan import SourceFolders
from toyforge.toolchain.source.unpack import unpack_source

FILE, LINK, HARD_LINK, DEVICE = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE


def unpack(folder, *entries, mode="r"):
    """Each entry is a name, a kind, and a target or a text. Names that start with `skipped` are left out."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, kind, target in entries:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode = kind, target, 0o4777
            text = target.encode() if kind == FILE else b""
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
    content.seek(0)
    folder.mkdir()
    with tarfile.open(fileobj=content, mode=mode) as tar:
        archives.unpack(tar, ((each, each.name) for each in tar if not each.name.startswith("skipped")), folder)


def test_links_inside_are_kept_and_special_modes_are_not(tmp_path):
    unpack(tmp_path / "out", ("bin/alias", LINK, "../lib/real"), ("lib/real", FILE, ""))
    assert (tmp_path / "out/bin/alias").resolve() == tmp_path / "out/lib/real"
    assert (tmp_path / "out/lib/real").stat().st_mode & 0o7122 == 0o100


@pytest.mark.parametrize("mode", ["r", "r|"])
def test_hard_links_are_unpacked_as_by_tar(tmp_path, mode):
    out = tmp_path / "out"
    first = [("./a", FILE, "one"), ("in/b", HARD_LINK, "a"), ("c", HARD_LINK, "in/b"), ("c", HARD_LINK, "c")]
    later = [("soft", LINK, "a"), ("also-soft", HARD_LINK, "soft"), ("a", FILE, "two")]
    unpack(out, *first, *later, mode=mode)
    assert [(out / name).read_text() for name in ("a", "in/b", "c", "also-soft")] == ["two", "one", "one", "two"]
    assert (out / "c").samefile(out / "in/b")
    assert (out / "also-soft").is_symlink()


def test_a_hard_link_to_a_member_that_is_left_out(tmp_path):
    unpack(tmp_path / "out", ("skipped/a", FILE, "one"), ("b", HARD_LINK, "skipped/a"), ("c", FILE, "two"))
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"b": "one", "c": "two"}


def test_a_hard_link_to_nothing(tmp_path):
    with pytest.raises(ArchiveError, match="links to gone, which it lacks"):
        unpack(tmp_path / "out", ("b", HARD_LINK, "gone"))


def test_a_source_and_a_toolchain_that_tar_packed_with_hard_links(tmp_path):
    top = shutil.copytree(SOURCE, tmp_path / "llvm-project")
    (top / "llvm/twin.cpp").hardlink_to(top / "llvm/lib/Base.cpp")
    run("tar", "-czf", "source.tar.gz", top.name, cwd=tmp_path).check()
    folders = SourceFolders(unpack=("cmake", "llvm"), skip=("llvm/test",))
    unpack_source(tmp_path / "source.tar.gz", folders, tmp_path / "src")
    assert (tmp_path / "src/llvm/twin.cpp").samefile(tmp_path / "src/llvm/lib/Base.cpp")

    archive = tmp_path / "toolchain.tar.zst"
    run("tar", "-cf", tmp_path / "plain.tar", "lib", "twin.cpp", cwd=top / "llvm").check()
    archive.write_bytes(zstandard.compress((tmp_path / "plain.tar").read_bytes()))
    unpack_archive(archive, tmp_path / "prefix")
    assert is_unpacked_in(archive, tmp_path / "prefix")
    (tmp_path / "prefix/twin.cpp").unlink()
    assert not is_unpacked_in(archive, tmp_path / "prefix")


@pytest.mark.parametrize(
    "entries",
    [
        [("../escaped", FILE, "")],
        [("{outside}/escaped", FILE, "")],
        [("link", LINK, "..")],
        [("link", LINK, "{outside}"), ("link/escaped", FILE, "")],
        [("link", LINK, "{outside}"), ("link/escaped", LINK, "x")],
        [("here", LINK, "."), ("up", LINK, "here/..")],
        [("hard", HARD_LINK, "{outside}/file")],
        [("hard", HARD_LINK, "../file")],
        [("a/b/link", LINK, "../../file"), ("hard", HARD_LINK, "a/b/link")],
        [("device", DEVICE, "")],
    ],
)
def test_nothing_gets_out(tmp_path, entries):
    filled = [(name.format(outside=tmp_path), kind, target.format(outside=tmp_path)) for name, kind, target in entries]
    with pytest.raises(ArchiveError, match="unsafe"):
        unpack(tmp_path / "out", *filled)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
