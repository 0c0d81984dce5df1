"""The cache of precompiled headers that all projects share, with a note of how long each source took to compile."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.file_locks import held, remove_if_idle
from toyforge.base.files import disk_usage, sha256_of, write_if_changed
from toyforge.precompile.private_fields import Field

STDIN_NAME = "<stdin>"
"""What clang calls a header's source. With no file for it, no object depends on anything in the cache."""

_HEADER_FOLDER = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}")
_NOTE = re.compile(r"[0-9a-f]{64}")
_RECORD = "layer.json"


class Recipe(documents.Record, frozen=True):
    """How a layer is made, and what it depends on."""

    includes: tuple[str, ...]
    """All the lines that it stands for. What its parent holds does nothing in it."""
    parent: str | None
    """The name of that header's folder."""
    folders: tuple[str, ...]
    """The options that name its include folders."""
    macros: tuple[str, ...]
    """The -D and -U options that matter to it or to a parent."""
    files: tuple[str, ...]
    """All that its includes read."""
    names: tuple[str, ...]
    """All that they looked for."""
    stamp: str
    """Changes when one of these files does, or when a file of one of these names comes or goes."""
    asks_for_a_place: bool
    """Whether it holds its own path, or can learn that of the code that uses it."""
    unaffected_parents: int
    """How many of the layers below it, from the first on, have no template that may find something in it."""
    functions: tuple[str, ...]
    """The names of those that the project declares in it."""
    idle_fields: tuple[Field, ...]
    """The private fields in it and in its parents of which no use has been seen."""
    size: int
    """The bytes of its text, which stand for the time that it takes to parse."""
    is_useful: bool
    """False if it is too small to pay, or if it might not stand exactly for its lines."""
    seconds: dict[str, float | None] = {}  # noqa: RUF012 - msgspec copies it
    """How long each precompiled file took to make. None if clang printed a message, which the file would hide."""


@dataclass(frozen=True)
class Layer:
    """The folder of one run of includes, which holds what is known of them, and their precompiled files."""

    folder: Path
    recipe: Recipe

    @property
    def definitions(self) -> Path:
        """A header after which the preprocessor skips its files. Where that is enough, it has their macros alone."""
        return self.folder / "definitions.imacros"

    @property
    def vocabulary(self) -> Path:
        return self.folder / "vocabulary.txt"

    def save(self) -> None:
        documents.write_json(self.folder / _RECORD, self.recipe)


class HeaderCache:
    """Anything here may be removed at any time: a compile that loses its header is run again without it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notes = folder / "notes"
        """Small files, each named by a SHA-256. llvm/overlay/ToyforgeChecks.cmake keeps its own here too."""

    def layers(self, key: str) -> list[Layer]:
        return list(filter(None, map(read_layer, sorted(self.folder.glob(f"{key[:16]}-*")))))

    def folder_for(self, key: str, variant: object) -> Path:
        return self.folder / f"{key[:16]}-{documents.fingerprint(variant)[:16]}"

    def describing(self, key: str) -> AbstractContextManager[None]:
        """Take turns at adding a layer, so that two compiles do not add two that are nearly the same."""
        return held(self.folder / "turns" / key[:2])

    def note_time(self, source: Path, seconds: float) -> None:
        write_if_changed(self._note_on(source), f"{seconds:.2f}".encode())

    def time_of(self, source: Path) -> float | None:
        """Return how long the last compile of a source with these contents took, in whichever clone."""
        with suppress(OSError, ValueError):
            os.utime(note := self._note_on(source))
            return float(note.read_bytes())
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

    def _note_on(self, source: Path) -> Path:
        return self.notes / sha256_of(source)

    def _entries(self) -> Iterator[tuple[int, int, Path]]:
        """Yield the time of last use, the bytes on disk and the path of each header and note."""
        headers = (path for path in self.folder.glob("*") if _HEADER_FOLDER.fullmatch(path.name))
        notes = (path for path in self.notes.glob("*") if _NOTE.fullmatch(path.name))
        for path in (*headers, *notes):
            with suppress(FileNotFoundError):
                yield path.lstat().st_mtime_ns, disk_usage(path), path


def read_layer(folder: Path) -> Layer | None:
    recipe = documents.read_or_none(folder / _RECORD, Recipe)
    return Layer(folder, recipe) if recipe else None
