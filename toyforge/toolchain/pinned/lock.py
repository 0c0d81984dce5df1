"""Reads and writes toyforge.lock. One that contradicts itself or the settings is refused."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from toyforge.base import documents
from toyforge.base.errors import DocumentError, LaterFormatError, ToolchainError
from toyforge.base.file_locks import locked
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pinned.consistency import entry_fault
from toyforge.toolchain.pinned.pin import pin_of
from toyforge.toolchain.pinned.records import ProjectLock

_MEND = "`toyforge toolchain-lock` mends it, and keeps all that still fits."


def read_lock(workspace: Workspace) -> ProjectLock:
    pin, path = pin_of(workspace), workspace.lock_file
    remedy = f"Run `toyforge toolchain-lock`, and commit {path.name}."
    if not path.is_file():
        raise ToolchainError(f"{workspace.settings_file} pins an LLVM, and there is no {path.name}", remedy)
    lock = _parse(workspace)
    if differences := lock.pin.differences(pin):
        keys = ", ".join(differences)
        raise ToolchainError(f"{path} no longer matches {workspace.settings_file.name}: {keys} changed", remedy)
    if bool(lock.pin.version) == bool(lock.recipe):
        raise contradiction(workspace, "its `recipe` does not fit its `pin`")
    for platform, entry in lock.platforms.items():
        if fault := entry_fault(lock, platform, entry, is_needed=platform == host_platform()):
            raise contradiction(workspace, f"the entry for {platform} {fault}")
    return lock


def _parse(workspace: Workspace) -> ProjectLock:
    """Return the lock as it is written, whether or not that makes sense."""

    def without_repeats(pairs: list[tuple[str, object]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise contradiction(workspace, f"it has `{key}` twice in one place")

    path = workspace.lock_file
    try:
        lock = documents.read(path, ProjectLock)
    except LaterFormatError:
        raise
    except DocumentError as error:
        if re.search(rb"(?m)^>{7}", path.read_bytes()):
            remedy = "`toyforge toolchain-lock` resolves it, and keeps all that still fits from both sides."
            raise DocumentError(f"{path} has a merge conflict", remedy) from None
        raise DocumentError(error.cause, "Restore it with git, or run `toyforge toolchain-lock`.") from None
    # A JSON parser would take the last of two values, without a word.
    json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    return lock


def contradiction(workspace: Workspace, fault: str) -> DocumentError:
    return DocumentError(f"{workspace.lock_file} contradicts itself: {fault}", _MEND)


def write_lock(workspace: Workspace, lock: ProjectLock) -> bool:
    """Return whether the file had to change. One that only differs in its layout stays."""
    with suppress(DocumentError, FileNotFoundError):
        if lock == _parse(workspace):
            return False
    documents.write_json(workspace.lock_file, lock)
    return True


@contextmanager
def changing_lock(workspace: Workspace) -> Iterator[None]:
    """Hold the lock file from reading it to writing it, so that two runs lose nothing of each other's."""
    with locked(workspace.lock_file.parent, f"changing {workspace.lock_file.name}"):
        yield
