"""Locks: the exact conda packages of a toolchain, by channel, file and SHA-256."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec

from toyforge.base import documents
from toyforge.base.errors import ToolchainError, UsageError, suggest
from toyforge.base.locations import writable_cache
from toyforge.base.machine import HOST, LOCKABLE
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import host_platform

_SOLVED_FOLDER = "toyforge-locks"


class LockedPackage(documents.Record, frozen=True):
    subdir: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+$")]
    file: Annotated[str, msgspec.Meta(pattern=r"^[^/]+-[^/-]+-[^/-]+\.(conda|tar\.bz2)$")]
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    size: int

    @property
    def name_version_build(self) -> list[str]:
        return self.file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)

    @property
    def name(self) -> str:
        return self.name_version_build[0]

    @property
    def version(self) -> str:
        return self.name_version_build[1]

    def meets(self, spec: str) -> bool:
        """Say whether this is a package that a conda spec, such as `fmt>=11`, asks for."""
        if name_in(spec) != self.name:
            return False
        limit = spec[len(self.name) :]
        # Every task asks this of toyforge's own specs, and rattler takes 50 ms to load.
        if limit in ("", f"=={self.version}"):
            return True
        if re.fullmatch(r">=\d+(\.\d+)* \d+(\.\d+)*", f"{limit} {self.version}") and (
            [*map(int, self.version.split("."))] >= [*map(int, limit[2:].split("."))]
        ):
            return True
        import rattler.exceptions

        name, version, build = self.name_version_build
        try:
            record = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, self.subdir)
            return rattler.MatchSpec(spec).matches(record)
        except (rattler.exceptions.InvalidMatchSpecError, rattler.exceptions.InvalidVersionError):
            return False


class Lock(documents.Record, frozen=True, omit_defaults=True):
    channel: str
    platform: str
    specs: tuple[str, ...]
    """What was asked of the solver."""
    packages: tuple[LockedPackage, ...]
    extends: tuple[str, ...] = ()
    """The digests of earlier locks, to which this one only adds packages. What they installed still serves."""
    added: tuple[str, ...] = ()
    """The names of the packages that a project asked for. Their programs are installed too."""

    @property
    def download_size(self) -> int:
        return sum(package.size for package in self.packages)

    @property
    def digest(self) -> str:
        return documents.fingerprint(sorted(package.sha256 for package in self.packages))

    @property
    def inputs(self) -> dict[str, Any]:
        """All that an install of it depends on."""
        return {"platform": self.platform, "packages": self.digest} | ({"added": self.added} if self.added else {})

    def after(self, earlier: "Lock | None") -> "Lock":
        """Return this lock as the successor of `earlier`."""
        if not (earlier and set(earlier.packages) <= set(self.packages)):
            return self
        digests = (digest for digest in (earlier.digest, *earlier.extends) if digest != self.digest)
        return msgspec.structs.replace(self, extends=tuple(digests))


def name_in(spec: str) -> str:
    return re.split("[ =<>!~]", spec)[0].lower()


def names_in(specs: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(name_in, specs))))


def lock_path(workspace: Workspace, name: str, platform: str) -> Path:
    return workspace.llvm / "locks" / f"{name}.{platform}.json"


def first_use_path(workspace: Workspace, name: str, specs: tuple[str, ...]) -> Path:
    """Return where the cache keeps the lock that was solved for this platform, for want of one in llvm/locks/."""
    file = f"{name}.{host_platform()}.{documents.fingerprint(sorted(specs))[:12]}.json"
    shared = workspace.cache / _SOLVED_FOLDER / file
    return shared if shared.exists() else writable_cache(workspace.cache, _SOLVED_FOLDER) / file


def require_lockable(platform: str) -> None:
    if platform not in (platforms := [each.conda_name for each in LOCKABLE]):
        raise UsageError(f"cannot lock for the platform {platform}", suggest(platform, platforms))


def require_lockable_host() -> None:
    if HOST not in LOCKABLE:
        remedy = "Work in the container, or name any MLIR install with `--toolchain PREFIX`."
        raise ToolchainError(f"toyforge has no toolchains for {host_platform()}", remedy)


def load_lock(workspace: Workspace, name: str, specs: tuple[str, ...], optional: tuple[str, ...] = ()) -> Lock:
    """Read this platform's lock, which must have been solved for `specs`, with or without the `optional` ones."""
    path = lock_path(workspace, name, host_platform())
    if not path.is_file() and not (path := first_use_path(workspace, name, specs)).is_file():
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
