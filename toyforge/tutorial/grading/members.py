"""The files that were handed in, listed in one way for a folder and for a zip file. Nothing is unpacked to disk."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from toyforge.base import console
from toyforge.base.errors import ToyforgeError

# A whole checkout may be handed in, with its build.
_MOST_ZIP_BYTES = 200_000_000
_ENCRYPTED = 1


class SubmissionError(ToyforgeError):
    """One submission cannot be tested. The cause is its reason, and the others go on."""


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes] | None
    """None for a link, a special file or a closed folder."""


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.upper() == "__MACOSX"


def file_member(file: Path, name: PurePosixPath) -> Member:
    status = file.lstat()
    return Member(name, status.st_size, file.read_bytes if stat.S_ISREG(status.st_mode) else None)


def folder_members(root: Path) -> list[Member]:
    """No link is followed."""
    members, folders = [], [root]
    while folders:
        for path in sorted(folders.pop().iterdir()):
            if is_hidden(path.name):
                continue
            if path.is_symlink() or not (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
                members.append(file_member(path, PurePosixPath(path.relative_to(root))))
            else:
                folders.append(path)
    return members


@contextmanager
def zip_members(file: Path) -> Iterator[list[Member]]:
    """The members can be read until the block ends."""
    if file.stat().st_size > _MOST_ZIP_BYTES:
        raise SubmissionError(f"the zip file is over {console.size(_MOST_ZIP_BYTES)}")
    try:
        with zipfile.ZipFile(file) as archive:
            yield list(_members_of(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise SubmissionError(f"the zip file cannot be read: {str(error) or 'it is cut short'}") from None


def _members_of(archive: zipfile.ZipFile) -> Iterator[Member]:
    for entry in archive.infolist():
        # Windows PowerShell writes backslashes.
        name = entry.filename.replace("\\", "/")
        path = PurePosixPath(name)
        if PureWindowsPath(name).anchor or ".." in path.parts:
            raise SubmissionError(f"the zip file holds {entry.filename}, which leads out of it")
        if path.parts and not name.endswith("/") and not any(map(is_hidden, path.parts)):
            is_plain = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
            yield Member(path, entry.file_size, partial(_unpack, archive, entry) if is_plain else None)


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Only for these two methods does zipfile stop at the size that is asked for, whatever the data would grow to."""
    if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SubmissionError(f"{entry.filename} is encrypted, or packed by another method than deflate")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)
