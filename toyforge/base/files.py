"""File operations that stay safe when a run is killed or another runs beside it."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, ToyforgeError
from toyforge.base.file_locks import temporary_folder

_BLOCK_BYTES = 512
DRAFT_PREFIX = ".toyforge-draft-"


def write_if_changed(path: Path, content: bytes) -> bool:
    """Replace the file in one step, keeping its time stamp if it already holds `content`. Return whether it changed."""
    path = path.resolve()
    existed = path.exists()
    if existed and path.read_bytes() == content:
        return False
    with replacing(path) as draft:
        draft.write_bytes(content)
        if existed:
            shutil.copymode(path, draft)
    return True


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a free name near `path`. What is made there becomes `path` in one step, or goes if making it fails."""
    with temporary_folder(path.parent, DRAFT_PREFIX) as folder:
        yield folder / "draft"
        (folder / "draft").replace(path)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_ending_in(folder: Path, suffix: str) -> list[Path]:
    """Return a folder's files with this suffix in any letter case, by name. Hidden ones are an editor's or macOS's."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == suffix)


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if place.exists())


def free_space(path: Path) -> int:
    """Return the free bytes on the disk that holds `path`, which need not exist yet."""
    return shutil.disk_usage(nearest_existing(path)).free


def disk_usage(path: Path) -> int:
    """Return the bytes that a file or a folder takes. What another run removes meanwhile counts as nothing."""
    blocks = 0
    inside = (Path(folder, name) for folder, folders, files in os.walk(path) for name in folders + files)
    for each in (path, *inside):
        with suppress(OSError):
            blocks += each.lstat().st_blocks
    return blocks * _BLOCK_BYTES


def require_space(path: Path, needed: int, purpose: str) -> None:
    free = free_space(path)
    if free < needed:
        raise ToyforgeError(
            f"{purpose} needs {console.size(needed)} of disk at {path}, and {console.size(free)} is free",
            DISK_FULL_REMEDY,
        )


def move_contents(source: Path, target: Path, last: str = "") -> None:
    """Move a folder's contents into another, and the file named `last` after all else. What only `target` has stays."""
    for path in sorted(source.iterdir(), key=lambda path: path.name == last):
        place = target / path.name
        if all(each.is_dir() and not each.is_symlink() for each in (place, path)):
            move_contents(path, place)
        else:
            path.replace(place)


def link_tree(source: Path, target: Path) -> None:
    """Copy a tree whose files are never edited: by hard links, where both are on one file system."""

    def link_or_copy(origin: str, destination: str) -> None:
        try:
            os.link(origin, destination)
        except OSError:
            shutil.copy(origin, destination)

    shutil.copytree(source, target, symlinks=True, copy_function=link_or_copy, dirs_exist_ok=True)
