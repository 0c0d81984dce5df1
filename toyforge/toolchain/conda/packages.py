"""Exact conda packages, by channel, file and SHA-256."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec

from toyforge.base import documents

Sha256 = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]

_UNPACKED_PER_DOWNLOADED_BYTE = 6


class LockedPackage(documents.Record, frozen=True):
    subdir: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+$")]
    file: Annotated[str, msgspec.Meta(pattern=r"^[^/]+-[^/-]+-[^/-]+\.(conda|tar\.bz2)$")]
    sha256: Sha256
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
            numbers_of(self.version) >= numbers_of(limit[2:])
        ):
            return True
        import rattler.exceptions

        name, version, build = self.name_version_build
        try:
            record = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, self.subdir)
            return rattler.MatchSpec(spec).matches(record)
        except (rattler.exceptions.InvalidMatchSpecError, rattler.exceptions.InvalidVersionError):
            return False


class PackageSet(documents.Record, frozen=True, omit_defaults=True):
    """One answer of the solver, for one platform."""

    channel: str
    platform: str
    specs: tuple[str, ...]
    """What was asked of the solver."""
    packages: tuple[LockedPackage, ...]
    extends: tuple[str, ...] = ()
    """The digests of earlier sets, to which this one only adds packages. What they installed still serves."""
    added: tuple[str, ...] = ()
    """The names of the packages that a project asked for. Their programs are installed too."""

    def version_of(self, name: str) -> str | None:
        return next((package.version for package in self.packages if package.name == name), None)

    @property
    def download_size(self) -> int:
        return sum(package.size for package in self.packages)

    @property
    def installed_size(self) -> int:
        """An estimate."""
        return self.download_size * _UNPACKED_PER_DOWNLOADED_BYTE

    @property
    def space_to_install(self) -> int:
        """The archives stay until all of them are unpacked."""
        return self.download_size + self.installed_size

    @property
    def digest(self) -> str:
        return documents.fingerprint(sorted(package.sha256 for package in self.packages))

    @property
    def inputs(self) -> dict[str, Any]:
        """All that an install of it depends on."""
        return {"platform": self.platform, "packages": self.digest} | ({"added": self.added} if self.added else {})

    @property
    def serving_identities(self) -> list[str]:
        """The identity of its own install, then those of the sets that it extends."""
        return [documents.fingerprint(self.inputs | {"packages": each}) for each in (self.digest, *self.extends)]

    def after(self, earlier: "PackageSet | None") -> "PackageSet":
        """Return this set as the successor of `earlier`."""
        if not (earlier and set(earlier.packages) <= set(self.packages)):
            return self
        digests = (digest for digest in (earlier.digest, *earlier.extends) if digest != self.digest)
        return msgspec.structs.replace(self, extends=tuple(digests))


def numbers_of(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def major_of(version: str) -> int:
    return int(version.partition(".")[0])


def name_in(spec: str) -> str:
    return re.split("[ =<>!~]", spec)[0].lower()


def names_in(specs: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(name_in, specs))))


def moves(earlier: Iterable[LockedPackage], later: Iterable[LockedPackage]) -> dict[str, str]:
    """Describe, by name, each package that both have, and that is now none of the earlier files."""
    by_name: dict[str, list[LockedPackage]] = {}
    for package in earlier:
        by_name.setdefault(package.name, []).append(package)
    return {
        new.name: _describe_move(old[0], new)
        for new in later
        if (old := by_name.get(new.name)) and new.sha256 not in [each.sha256 for each in old if each.file == new.file]
    }


def describe_changes(earlier: Iterable[LockedPackage], later: PackageSet) -> Iterator[str]:
    """Yield a line for the earlier packages that have moved, and one for those that are gone."""
    by_name = {each.name: each for each in later.packages}
    changed = [each for each in earlier if each != by_name.get(each.name)]
    if moved := [_describe_move(each, by_name[each.name]) for each in changed if each.name in by_name]:
        yield f"{later.platform}: moved {', '.join(moved)}"
    if dropped := [f"{each.name} {each.version}" for each in changed if each.name not in by_name]:
        yield f"{later.platform}: dropped {', '.join(dropped)}"


def _describe_move(old: LockedPackage, new: LockedPackage) -> str:
    if old.version != new.version:
        return f"{old.name} from {old.version} to {new.version}"
    if old.file != new.file:
        return f"{old.name} {old.version} from build {old.name_version_build[2]} to {new.name_version_build[2]}"
    return f"{old.file} from SHA-256 {old.sha256[:12]} to {new.sha256[:12]}"
