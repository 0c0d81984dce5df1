import io
import tarfile

import pytest

from toyforge.base import archives
from toyforge.base.errors import ArchiveError

FILE, LINK, HARD_LINK, DEVICE = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE


def unpack(folder, *entries):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, kind, target in entries:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode = kind, target, 0o4777
            tar.addfile(member, io.BytesIO())
    content.seek(0)
    folder.mkdir()
    with tarfile.open(fileobj=content) as tar:
        archives.unpack(tar, ((member, member.name) for member in tar), folder)


def test_links_inside_are_kept_and_special_modes_are_not(tmp_path):
    unpack(tmp_path / "out", ("bin/alias", LINK, "../lib/real"), ("lib/real", FILE, ""))
    assert (tmp_path / "out/bin/alias").resolve() == tmp_path / "out/lib/real"
    assert (tmp_path / "out/lib/real").stat().st_mode & 0o7122 == 0o100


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
        [("device", DEVICE, "")],
    ],
)
def test_nothing_gets_out(tmp_path, entries):
    filled = [(name.format(outside=tmp_path), kind, target.format(outside=tmp_path)) for name, kind, target in entries]
    with pytest.raises(ArchiveError, match="unsafe"):
        unpack(tmp_path / "out", *filled)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
