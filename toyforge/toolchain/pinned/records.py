"""The parts of toyforge.lock: all that a project's toolchain is made from, by hash, for each platform."""

from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.pinned.pin import Pin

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
