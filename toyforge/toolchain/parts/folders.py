"""Where parts are kept. One appears by a rename once it is whole, and is never changed afterwards.

A toolchain has one folder of parts for each place that it is in. A part finds the toolchain's libraries through the
link beside it, so it serves in any of those folders, and on any machine.
"""

from collections.abc import Iterator
from pathlib import Path

from toyforge.base import documents
from toyforge.base.file_locks import remove_when_idle
from toyforge.base.locations import writable_cache
from toyforge.toolchain.model import Toolchain

IMAGE_PARTS = Path("/opt/toyforge/parts")
IN_AN_EXPORT = "toyforge-parts"
"""The folder of an archive, and so of an imported toolchain, with the parts that came along."""
RECORD_NAME = "toyforge-part.json"

_FOLDER_NAME = "toyforge-parts"


class PartRecord(documents.Record, frozen=True):
    name: str
    toolchain: str
    """Its identity."""


def folder_for(cache: Path, toolchain: Toolchain) -> Path:
    name = f"{toolchain.manifest.identity[:12]}-{documents.fingerprint(str(toolchain.prefix))[:8]}"
    return writable_cache(cache, _FOLDER_NAME) / name


def made_for(cache: Path, toolchain: Toolchain) -> dict[str, Path]:
    """Return a copy of each part that has been made for this toolchain, here or by whoever exported it."""
    found: dict[str, Path] = {}
    for folder in (toolchain.prefix / IN_AN_EXPORT, *_folders_of(cache, toolchain)):
        for file in sorted(folder.glob(f"[!.]*/{RECORD_NAME}")):
            if documents.read_or_none(file, PartRecord) == PartRecord(file.parent.name, toolchain.manifest.identity):
                found.setdefault(file.parent.name, file.parent)
    return found


def remove(cache: Path, toolchain: Toolchain | None = None) -> None:
    """Remove the parts that this user has made for the toolchain, or for any."""
    for folder in writable_cache(cache, _FOLDER_NAME).glob(_pattern_for(toolchain)):
        if not folder.is_symlink():
            # A removal that is cut short must not leave half a part.
            for record in folder.glob(f"*/{RECORD_NAME}"):
                record.unlink()
            remove_when_idle(folder)


def _folders_of(cache: Path, toolchain: Toolchain) -> Iterator[Path]:
    for parent in dict.fromkeys((writable_cache(cache, _FOLDER_NAME), cache / _FOLDER_NAME)):
        yield from sorted(parent.glob(_pattern_for(toolchain)))


def _pattern_for(toolchain: Toolchain | None) -> str:
    return f"{toolchain.manifest.identity[:12] if toolchain else '[0-9a-f]' * 12}-{'[0-9a-f]' * 8}"
