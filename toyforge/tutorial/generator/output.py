"""Writes generated trees without ever losing an edit."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import GeneratorError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.base.files import DRAFT_PREFIX, sha256_of, write_if_changed

LEDGER_NAME = ".generated.json"


class Ledger(documents.Record, frozen=True):
    files: dict[str, tuple[str, ...]]
    """The SHA-256 that the generator gave each file: two of them while it is being replaced."""


@dataclass(frozen=True)
class GeneratedFile:
    text: str
    origin: Path

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="surrogateescape")


def write_tree(folder: Path, files: Mapping[str, GeneratedFile]) -> None:
    """Make `folder` hold `files`. Unchanged files keep their time stamps, and other people's files stay."""
    with locked(folder, f"writing {folder}"):
        known = _read_ledger(folder)
        wanted = {name: hashlib.sha256(file.content).hexdigest() for name, file in files.items()}
        present = {name: sha256_of(folder / name) for name in {*wanted, *known} if (folder / name).exists()}
        for name, file in files.items():
            if name in present and present[name] not in (wanted[name], *known.get(name, ())):
                raise _refusal(folder / name, file.origin, was_generated=name in known)

        if changed := [name for name in files if present.get(name) != wanted[name]]:
            during = {name: (*known.get(name, ()), wanted[name]) for name in changed}
            documents.write_json(folder / LEDGER_NAME, Ledger(known | during))
            _write(folder, {name: files[name] for name in changed})
        for name in known.keys() - wanted.keys():
            if present.get(name) in known[name]:
                _remove(folder, name)
        documents.write_json(folder / LEDGER_NAME, Ledger({name: (wanted[name],) for name in sorted(wanted)}))


def remove_tree(folder: Path) -> None:
    """Remove the files that are still as the generator wrote them, and the folders that this empties."""
    if not (folder / LEDGER_NAME).exists():
        return
    write_tree(folder, {})
    (folder / LEDGER_NAME).unlink()
    with suppress(OSError):
        folder.rmdir()


def _write(folder: Path, files: Mapping[str, GeneratedFile]) -> None:
    """Each file appears in one step. The new ones share a folder for their drafts, which costs more than a file."""
    with temporary_folder(folder, DRAFT_PREFIX) as drafts:
        for name, file in files.items():
            if os.path.lexists(path := folder / name):
                write_if_changed(path, file.content)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                (drafts / "draft").write_bytes(file.content)
                (drafts / "draft").replace(path)


def _remove(folder: Path, name: str) -> None:
    """Remove a file, and the folders that held nothing else."""
    (folder / name).unlink()
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _read_ledger(folder: Path) -> dict[str, tuple[str, ...]]:
    ledger = documents.read_or_none(folder / LEDGER_NAME, Ledger)
    files = ledger.files if ledger else {}
    return {name: hashes for name, hashes in files.items() if not name.startswith("/") and ".." not in name.split("/")}


def _refusal(path: Path, origin: Path, was_generated: bool) -> GeneratorError:
    return GeneratorError(
        f"{path} {'has been edited' if was_generated else 'is not as toyforge would write it'}, so it is left as it is",
        f"It is generated from {origin}: make the change there, and delete or move this file.\n"
        "For a tree that is yours to edit, use `toyforge new DIR --chapter N`.",
    )
