"""The cache of precompiled headers that all projects share, with the launcher's notes beside them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import disk_usage, sha256_of, write_if_changed
from toyforge.base.locks import held, remove_if_idle

STDIN_NAME = "<stdin>"
"""What clang calls a header's source. With no file for it, no object depends on anything in the cache."""

_HEADER_FOLDER = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}")
_NOTE = re.compile(r"[0-9a-f]{64}")
_RECORD = "header.json"


class Recipe(documents.Record, frozen=True):
    includes: tuple[str, ...]
    macros: tuple[str, ...]
    """The -D and -U options for the names that its files mention."""
    files: frozenset[str]
    """All that those includes read."""
    stamp: str
    """A hash of these files' sizes and times."""
    is_rejected: bool = False
    """Whether clang had an error or a warning for it, which a source that used it would not show."""
    size: int = 0
    """Of the finished file; 0 until there is one."""
    seconds: float = 0
    """What it took to make, with its base."""
    base: str | None = None
    """A layer holds only what the header in this folder lacks."""
    base_time: int = 0
    """Of the base's file. A layer fits no other."""


@dataclass(frozen=True)
class Header:
    folder: Path
    recipe: Recipe

    @property
    def file(self) -> Path:
        return self.folder / "header.pch"

    @property
    def is_made(self) -> bool:
        try:
            return self.file.stat().st_size == self.recipe.size
        except FileNotFoundError:
            return False

    @property
    def is_current(self) -> bool:
        base = self.base_file
        if base and not (base.exists() and base.stat().st_mtime_ns == self.recipe.base_time):
            return False
        return self.recipe.stamp == stamp_of(self.recipe.files)

    @property
    def base_file(self) -> Path | None:
        return self.folder.with_name(self.recipe.base) / self.file.name if self.recipe.base else None

    @property
    def folders(self) -> list[Path]:
        """Return its own, and then its base's."""
        return [self.folder, self.base_file.parent] if self.base_file else [self.folder]

    def mark_as_used(self) -> None:
        for folder in self.folders:
            os.utime(folder)

    def save(self) -> None:
        documents.write_json(self.folder / _RECORD, self.recipe)


@dataclass(frozen=True)
class Choice:
    header: Header
    overtakes: frozenset[str]
    """The project's files whose declarations come before some of the header's, in the true order."""
    warnings: str
    """What clang says about those files in that order."""


class Store:
    """Anything here may be removed at any time: a compile that loses its header is run again without it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def headers(self, key: str) -> list[Header]:
        return list(filter(None, map(read_header, sorted(self.folder.glob(f"{key[:16]}-*")))))

    def folder_for(self, key: str, contents: object) -> Path:
        return self.folder / f"{key[:16]}-{documents.fingerprint(contents)[:16]}"

    def choosing(self) -> AbstractContextManager[None]:
        """Take turns at choosing new headers, so that two compiles do not make two that are nearly the same."""
        return held(self.folder)

    def note(self, name: str) -> bytes | None:
        try:
            os.utime(self.folder / "notes" / name)
            return (self.folder / "notes" / name).read_bytes()
        except FileNotFoundError:
            return None

    def write_note(self, name: str, content: bytes) -> None:
        write_if_changed(self.folder / "notes" / name, content)

    def note_time(self, source: Path, seconds: float) -> None:
        self.write_note(sha256_of(source), f"{seconds:.2f}".encode())

    def time_of(self, source: Path) -> float | None:
        """Return how long the last compile of a source with these contents took, in whichever clone."""
        with suppress(OSError, ValueError):
            return float(self.note(sha256_of(source)) or b"")
        return None

    def size(self) -> int:
        return sum(size for _, size, _ in self._entries())

    def shrink_to(self, limit: int) -> None:
        """Remove what was used longest ago, until the rest fits. A header that is being made stays."""
        total = 0
        for _, size, path in sorted(self._entries(), reverse=True):
            total += size
            if total > limit and path.is_dir():
                remove_if_idle(path)
            elif total > limit:
                path.unlink(missing_ok=True)

    def _entries(self) -> Iterator[tuple[int, int, Path]]:
        """Yield the time of last use, the bytes on disk and the path of each header and note."""
        headers = (path for path in self.folder.glob("*") if _HEADER_FOLDER.fullmatch(path.name))
        notes = (path for path in self.folder.glob("notes/*") if _NOTE.fullmatch(path.name))
        for path in (*headers, *notes):
            with suppress(FileNotFoundError):
                yield path.lstat().st_mtime_ns, disk_usage(path), path


def stamp_of(files: Iterable[str]) -> str:
    """Clang does not look whether a system header has changed since it was precompiled."""
    statuses = map(os.stat, sorted(files))
    return documents.fingerprint([(status.st_size, status.st_mtime_ns) for status in statuses])


def read_header(folder: Path) -> Header | None:
    recipe = documents.read_or_none(folder / _RECORD, Recipe)
    return Header(folder, recipe) if recipe else None
