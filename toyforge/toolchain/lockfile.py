"""Locks: the exact conda packages of a toolchain, by channel, file and SHA-256."""

from pathlib import Path
from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.base.errors import ToolchainError
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import host_platform


class LockedPackage(documents.Record, frozen=True):
    subdir: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+$")]
    file: Annotated[str, msgspec.Meta(pattern=r"^[^/]+-[^/-]+-[^/-]+\.(conda|tar\.bz2)$")]
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    size: int


class Lock(documents.Record, frozen=True, omit_defaults=True):
    channel: str
    platform: str
    specs: tuple[str, ...]
    """What was asked of the solver."""
    packages: tuple[LockedPackage, ...]
    extends: tuple[str, ...] = ()
    """The digests of earlier locks, to which this one only adds packages. What they installed still serves."""

    @property
    def download_size(self) -> int:
        return sum(package.size for package in self.packages)

    @property
    def digest(self) -> str:
        return documents.fingerprint(sorted(package.sha256 for package in self.packages))

    def after(self, earlier: "Lock | None") -> "Lock":
        """Return this lock as the successor of `earlier`."""
        if not (earlier and set(earlier.packages) <= set(self.packages)):
            return self
        digests = (digest for digest in (earlier.digest, *earlier.extends) if digest != self.digest)
        return msgspec.structs.replace(self, extends=tuple(digests))


def lock_path(workspace: Workspace, name: str, platform: str) -> Path:
    return workspace.llvm / "locks" / f"{name}.{platform}.json"


def load_lock(workspace: Workspace, name: str, specs: tuple[str, ...], optional: tuple[str, ...] = ()) -> Lock:
    """Read this platform's lock, which must have been solved for `specs`, with or without the `optional` ones."""
    path = lock_path(workspace, name, host_platform())
    if not path.is_file():
        raise ToolchainError(
            f"{name} has no lock for {host_platform()}",
            f"`toyforge toolchain-lock --name {name}` makes one, and `--toolchain PREFIX` takes any MLIR install.",
        )
    lock = documents.read(path, Lock)
    if set(lock.specs) - set(optional) != set(specs) - set(optional):
        raise ToolchainError(
            f"{path} does not match llvm/toolchains.yaml", f"Run `toyforge toolchain-lock --name {name}`."
        )
    return lock
