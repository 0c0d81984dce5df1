"""Unpacking tar archives that may be hostile. tarfile's own filter is missing from bookworm's Python."""

import os
import shutil
import tarfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from toyforge.base.errors import ArchiveError


def unpack(archive: tarfile.TarFile, members: Iterable[tuple[tarfile.TarInfo, str]], folder: Path) -> None:
    """Write each member under the given name into the empty `folder`: files, folders, and links that stay inside."""
    links: dict[Path, str] = {}
    written: dict[PurePosixPath, Path] = {}
    for member, name in members:
        path = folder / _inside(name)
        if member.isdir():
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        original = written.get(_inside(member.linkname)) if member.islnk() else None
        stored = _linked_member(archive, member) if member.islnk() and not original else member
        if original in links:
            links[path] = links[original]
        elif stored.issym():
            links[path] = stored.linkname
        elif not original:
            _write_file(archive, stored, path)
        elif original != path:
            path.unlink(missing_ok=True)
            path.hardlink_to(original)
        written[PurePosixPath(member.name)] = path

    # Symbolic links come last, so that nothing is ever written through one.
    for path, target in links.items():
        if os.path.lexists(path):
            raise ArchiveError(f"the archive is unsafe: {path.relative_to(folder)} is a link and has contents too")
        path.symlink_to(target)
    root = folder.resolve()
    for path in links:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise ArchiveError(f"the archive is unsafe: the link {path.relative_to(folder)} leads out of it")


def _linked_member(archive: tarfile.TarFile, link: tarfile.TarInfo) -> tarfile.TarInfo:
    """Return the member that holds a hard link's contents, for when that member is not unpacked itself."""
    try:
        return archive.getmember(link.linkname)
    except KeyError:
        raise ArchiveError(f"the archive is damaged: {link.name} links to {link.linkname}, which it lacks") from None


def _write_file(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    if not (member.isreg() and (content := archive.extractfile(member))):
        raise ArchiveError(f"the archive is unsafe: {member.name} is not a file, a folder or a link to one")
    # A later member of one name replaces the earlier, and must not change the hard links to that.
    path.unlink(missing_ok=True)
    mode = 0o755 if member.mode & 0o100 else 0o644
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        shutil.copyfileobj(content, file, 1 << 20)


def _inside(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise ArchiveError(f"the archive is unsafe: {name} lies outside it")
    return path
