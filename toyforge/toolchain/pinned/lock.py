"""toyforge.lock: all that a project's toolchain is made from, by hash, for each platform."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.base.errors import DocumentError, LaterFormatError, ToolchainError
from toyforge.base.locks import locked
from toyforge.base.workspace import Workspace
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.pinned.pin import Pin, pin_of

Sha256 = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]


class Recipe(documents.Record, frozen=True):
    """toyforge's own part in a source build, as it was when the lock was made."""

    compiler: str
    options: dict[str, str]
    essential_targets: tuple[str, ...]
    components: tuple[str, ...]


class Published(documents.Record, frozen=True):
    identity: Sha256
    sha256: Sha256
    """Of the archive in the store."""


class Entry(documents.Record, frozen=True, omit_defaults=True):
    conda: Lock
    """A release's packages, or the tools that build a source."""
    with_packages: Lock | None = None
    """For a source: those tools together with the project's own packages."""
    published: Published | None = None


class ProjectLock(documents.Record, frozen=True, omit_defaults=True):
    pin: Pin
    platforms: dict[str, Entry]
    recipe: Recipe | None = None

    def with_entry(self, platform: str, entry: Entry) -> "ProjectLock":
        return msgspec.structs.replace(self, platforms=dict(sorted({**self.platforms, platform: entry}.items())))


def read_lock(workspace: Workspace) -> ProjectLock:
    """Return the project's lock, which must match its settings."""
    pin, path = pin_of(workspace), workspace.lock_file
    remedy = f"Run `toyforge toolchain-lock`, and commit {path.name}."
    if not path.is_file():
        raise ToolchainError(f"{workspace.settings_file} pins an LLVM, and there is no {path.name}", remedy)
    try:
        lock = documents.read(path, ProjectLock)
    except LaterFormatError:
        raise
    except DocumentError as error:
        raise DocumentError(error.cause, "Restore it with git, or run `toyforge toolchain-lock`.") from None
    if differences := lock.pin.differences(pin):
        keys = ", ".join(differences)
        raise ToolchainError(f"{path} no longer matches {workspace.settings_file.name}: {keys} changed", remedy)
    if bool(lock.pin.version) == bool(lock.recipe):
        raise DocumentError(f"{path} has a `recipe` that does not fit its `pin`", remedy)
    return lock


@contextmanager
def changing_lock(workspace: Workspace) -> Iterator[None]:
    """Hold the lock file from reading it to writing it, so that two runs lose nothing of each other's."""
    with locked(workspace.lock_file.parent, f"changing {workspace.lock_file.name}"):
        yield
