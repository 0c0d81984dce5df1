"""The pins that need no project: those of llvm/toolchains.yaml, and the channel's other releases by their numbers.

llvm/locks/ has one file for each entry that toyforge comes with. Any other is solved on first use, into the cache.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from toyforge.base import addresses, console, documents, download
from toyforge.base.errors import ToolchainError, UnsolvableError, UsageError, suggest
from toyforge.base.file_locks import locked
from toyforge.base.locations import writable_cache
from toyforge.base.settings import LlvmSettings
from toyforge.toolchain.catalog import Catalog, number_in, release_name
from toyforge.toolchain.conda import cxx_library, offers, solver
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, describe_changes, names_in
from toyforge.toolchain.lock import Entry, Lock, Recipe
from toyforge.toolchain.model import (
    SOURCE,
    SOURCE_NAMES,
    SOURCE_PATCHED,
    Manifest,
    Toolchain,
    host_platform,
    toolchain_id,
)
from toyforge.toolchain.named_pin import NamedPin
from toyforge.toolchain.pin import Pin, pin_of
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import patches
from toyforge.toolchain.source.plan import SourcePlan
from toyforge.toolchain.store import Store

_BUILD_TOOLS = "build-tools"
"""The name of the lock that all built-in sources share."""

_SOLVED_FOLDER = "toyforge-locks"


@dataclass(frozen=True)
class _BuiltinPackages(ABC):
    """A set of conda packages whose lock belongs to toyforge."""

    site: Site

    @property
    @abstractmethod
    def _lock_name(self) -> str: ...

    @abstractmethod
    def _solve_for_host(self) -> PackageSet: ...

    @property
    def shipped_lock_name(self) -> str:
        """Where a checkout has this machine's entry, if toyforge comes with one."""
        return str(self._shipped_file.relative_to(self.site.data.parent))

    @property
    def lock_file(self) -> Path:
        """This machine's entry: the one that toyforge comes with, or else the one that is solved on first use."""
        if self._shipped_file.is_file():
            return self._shipped_file
        shared = self.site.cache / _SOLVED_FOLDER / self._solved_file_name
        return shared if shared.exists() else writable_cache(self.site.cache, _SOLVED_FOLDER) / shared.name

    def _packages_for_host(self) -> PackageSet:
        if packages := self._stored_packages():
            return packages
        solver.require_lockable_host()
        with locked((file := self.lock_file).parent, "solving a lock"):
            if not (packages := self._stored_packages()):
                console.say(f"{self._lock_name} has no lock for {host_platform()}, so one is solved now")
                documents.write_json(file, packages := self._solve_for_host())
                console.say(f"Stored it as {file}")
        return packages

    @property
    def _solved_file_name(self) -> str:
        return f"{self._lock_name}.{host_platform()}.{documents.fingerprint(sorted(self._specs))[:12]}.json"

    @property
    def _shipped_file(self) -> Path:
        return _shipped_file(self.site, self._lock_name, host_platform())

    @property
    def _specs(self) -> tuple[str, ...]:
        return _specs_by_lock(self.site.catalog)[self._lock_name]

    def _stored_packages(self) -> PackageSet | None:
        """An entry that was solved on first use does not count if its C++ library is too new."""
        if not (file := self.lock_file).is_file():
            return None
        catalog, packages = self.site.catalog, documents.read(file, PackageSet)
        if file != self._shipped_file and cxx_library.is_too_new_in(catalog.conda, packages):
            return None
        # A channel need not have had these.
        optional = set(catalog.conda.project_specs(catalog.prebuilt.get(self._lock_name, "")))
        if set(packages.specs) - optional != set(self._specs) - optional:
            remedy = f"Run `toyforge toolchain-lock {self._lock_name}`."
            raise ToolchainError(f"{file} does not match llvm/toolchains.yaml", remedy)
        return packages


@dataclass(frozen=True)
class PartPackages(_BuiltinPackages):
    """Those of one of the catalog's `part_packages`."""

    part_name: str

    def to_install(self) -> PackageSet:
        return replace(self._packages_for_host(), added=names_in(self._specs))

    @property
    def _lock_name(self) -> str:
        return self.part_name

    def _solve_for_host(self) -> PackageSet:
        return solver.solve(self.site, self._specs, host_platform())


@dataclass(frozen=True)
class _BuiltinPin(_BuiltinPackages, NamedPin):
    def read_lock(self) -> Lock:
        return self._lock_of(self._stored_packages())

    def lock_for_host(self) -> Lock:
        return self._lock_of(self._packages_for_host())

    def _lock_of(self, packages: PackageSet | None) -> Lock:
        return Lock(self.pin(), {host_platform(): Entry(packages)} if packages else {}, self._recipe())

    def _recipe(self) -> Recipe | None:
        return None


@dataclass(frozen=True)
class BuiltinRelease(_BuiltinPin):
    """One of the catalog's `prebuilt`, or another release of the channel, such as prebuilt-17 or prebuilt-17.0.6."""

    release_name: str

    @classmethod
    def named(cls, site: Site, name: str) -> Self:
        """Return the release under the first name that it has: the catalog's, its major's, or its version's."""
        if name in site.catalog.prebuilt or not (number := number_in(name)):
            return cls(site, name)
        for other, version in site.catalog.prebuilt.items():
            if number in (version, version.partition(".")[0]):
                return cls(site, other)
        own, of_major = cls(site, name), cls(site, release_name(number.partition(".")[0]))
        return of_major if not own.is_fixed and of_major.version == number else own

    @property
    def name(self) -> str:
        return self.release_name

    @property
    def version(self) -> str:
        """Only the major, for a name such as prebuilt-17 that is not fixed yet."""
        if self._is_in_catalog:
            return self.site.catalog.prebuilt[self.name]
        solved = self._solved_packages()
        return (solved and solved.version_of("llvmdev")) or number_in(self.name) or ""

    @property
    def is_fixed(self) -> bool:
        """Whether the catalog or a lock on this machine says what the name stands for."""
        return self._is_in_catalog or bool(self._solved_packages())

    @property
    def has_mlir(self) -> bool:
        """True, unless its lock shows otherwise."""
        solved = None if self._is_in_catalog else self._solved_packages()
        return not solved or bool(solved.version_of("mlir"))

    @property
    def is_release(self) -> bool:
        return True

    def pin(self) -> Pin:
        return Pin(version=self.version)

    def installed(self) -> Toolchain | None:
        """Return the toolchain of today's lock, or else of one that it extends."""
        if not (packages := self._stored_packages()):
            return None
        store, identities = Store(self.site), packages.serving_identities
        # Another name for this release, or a project that pins it, may have installed the same packages.
        found = (store.get(toolchain_id(self.name, each)) or store.with_identity(each) for each in identities)
        return next(filter(None, found), None)

    def earlier(self) -> Toolchain | None:
        """Another release of LLVM never stands in."""
        wanted = (self.name, "prebuilt", self.version, host_platform())
        for toolchain in Store(self.site).installed():
            manifest = toolchain.manifest
            if (manifest.name, manifest.kind, manifest.version, manifest.platform) == wanted:
                return toolchain
        return None

    def expected_manifest(self) -> Manifest:
        """Describe the toolchain without installing it. conda-forge builds with RTTI and without assertions."""
        lock = self.lock_for_host()
        return Manifest(
            name=self.name,
            kind="prebuilt",
            version=self.version,
            platform=lock.entry.conda.platform,
            assertions=False,
            rtti=True,
            inputs=lock.inputs_of(lock.entry),
            identity=lock.identity,
            has_mlir=self.has_mlir,
        )

    def library_packages(self) -> tuple[LockedPackage, ...]:
        """Return the packages that hold its headers. This may ask the channel, but stores no lock."""
        if packages := self._stored_packages():
            return tuple(each for each in packages.packages if each.name in offers.LIBRARIES)
        return solver.offer_for(self.site, self.version, host_platform()).libraries

    @property
    def _is_in_catalog(self) -> bool:
        return self.name in self.site.catalog.prebuilt

    @property
    def _lock_name(self) -> str:
        return self.name

    def _solve_for_host(self) -> PackageSet:
        if self._is_in_catalog:
            return solver.solve_release(self.site, self.version, host_platform())
        offer = solver.offer_for(self.site, self.version, host_platform())
        same_version = BuiltinRelease(self.site, release_name(offer.version))._stored_packages()
        return same_version or solver.solve_offer(self.site, offer, host_platform())

    @property
    def _solved_file_name(self) -> str:
        """Outside the catalog, this file alone says which version the name stands for, so its name never changes."""
        return super()._solved_file_name if self._is_in_catalog else f"{self.name}.{host_platform()}.json"

    def _solved_packages(self) -> PackageSet | None:
        return documents.read_or_none(self.lock_file, PackageSet)

    def _stored_packages(self) -> PackageSet | None:
        """Outside the catalog, a lock that lacks what toyforge needs today is solved again, for the same version."""
        if self._is_in_catalog:
            return super()._stored_packages()
        conda, packages = self.site.catalog.conda, self._solved_packages()
        if not packages or cxx_library.is_too_new_in(conda, packages):
            return None
        return packages if set(conda.build_tools) <= set(packages.specs) else None


@dataclass(frozen=True)
class SourceRequest:
    """What `llvm-build` is asked to change about the catalog's source."""

    archive: str | None = None
    sha256: str | None = None
    full: bool = False
    patch_series: bool = False
    patch_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class BuiltinSource(_BuiltinPin):
    """The catalog's `source`."""

    request: SourceRequest = field(default_factory=SourceRequest)

    @property
    def name(self) -> str:
        return SOURCE_PATCHED if self.request.patch_series or self.request.patch_names else SOURCE

    @property
    def is_release(self) -> bool:
        return False

    def pin(self) -> Pin:
        source, request = self.site.catalog.source, self.request
        if request.sha256 and not request.archive:
            raise UsageError("--sha256 is the hash of the archive that --source names, and there is no --source")
        sha256 = download.checked_sha256(request.sha256 or source.sha256)
        return pin_of(LlvmSettings(sha256=sha256, targets=() if request.full else source.targets), self._patches())

    def plan(self) -> SourcePlan:
        archive = self.request.archive
        address = addresses.url_or_path(archive, "--source") if archive else self.site.catalog.source.url
        return self._plan(address, self._patches())

    def installed(self) -> Toolchain | None:
        """A build takes hours, so the name means the last one, whatever its archive, patches and tools were."""
        return Store(self.site).newest_named(self.name)

    @property
    def _lock_name(self) -> str:
        return _BUILD_TOOLS

    def _solve_for_host(self) -> PackageSet:
        return solver.solve(self.site, self._specs, host_platform())

    def _recipe(self) -> Recipe:
        """The catalog's own targets are all that is built."""
        source = self.site.catalog.source
        return Recipe(source.compiler, source.options, essential_targets=(), components=source.components)

    def _patches(self) -> tuple[patches.Patch, ...]:
        return patches.choose(self.site.data / "patches", self.request.patch_series, self.request.patch_names)


def solved_releases(site: Site) -> list[BuiltinRelease]:
    """Return the releases outside the catalog that have a lock on this machine. A major comes before its versions."""
    suffix = f".{host_platform()}.json"
    folders = {site.cache / _SOLVED_FOLDER, writable_cache(site.cache, _SOLVED_FOLDER)}
    names = {file.name.removesuffix(suffix) for folder in folders for file in folder.glob(f"*{suffix}")}
    named = [BuiltinRelease.named(site, name) for name in sorted(names) if number_in(name)]
    return [each for each in named if each.name not in site.catalog.prebuilt and each.is_fixed]


def solved_packages(site: Site, platform: str) -> dict[str, PackageSet]:
    """Return the entries of those releases, by name. They are for this machine's platform only."""
    locks = {release.name: release.read_lock().platforms for release in solved_releases(site)}
    return {name: entries[platform].conda for name, entries in locks.items() if platform in entries}


def shipped_packages(site: Site, platform: str) -> dict[str, PackageSet]:
    """Return the entries that toyforge comes with for this platform, by the name of their lock."""
    files = {name: _shipped_file(site, name, platform) for name in _specs_by_lock(site.catalog)}
    return {name: documents.read(file, PackageSet) for name, file in files.items() if file.is_file()}


def typical_packages(site: Site) -> PackageSet | None:
    """Return the default toolchain's packages for any platform, as a measure for one that is not solved yet."""
    files = (_shipped_file(site, site.catalog.default, platform) for platform in solver.PLATFORMS)
    return next(filter(None, (documents.read_or_none(file, PackageSet) for file in files)), None)


def relock_shipped(site: Site, root: Path, name: str | None, platform: str | None, update: bool) -> list[Path]:
    """Bring one of the locks in llvm/locks/, or all of them, in line with the catalog. Return the files."""
    if not site.is_checkout_at(root):
        remedy = "`toyforge init` gives a project a lock of its own."
        raise UsageError("toyforge's own locks can only be changed in a checkout of it", remedy)
    specs = _specs_by_lock(site.catalog)
    name = _BUILD_TOOLS if name in SOURCE_NAMES else name
    if name and name not in specs:
        raise UsageError(f"there is no lock named {name}", suggest(name, specs))
    platform = platform or host_platform()
    solver.require_lockable(platform)
    files = []
    for each in [name] if name else specs:
        console.say(f"Solving {each} for {platform}")
        files.append(file := _shipped_file(site, each, platform))
        # What cannot be read cannot be kept, so only `update` replaces it.
        kept = documents.read(file, PackageSet) if file.exists() and not update else None
        earlier = kept or documents.read_or_none(file, PackageSet)
        solved = _solve_again(site, specs[each], platform, kept)
        for line in describe_changes(earlier.packages if earlier else (), solved):
            console.say(line)
        documents.write_json(file, solved.after(earlier))
    return files


def _solve_again(site: Site, specs: tuple[str, ...], platform: str, kept: PackageSet | None) -> PackageSet:
    locked = kept.packages if kept else ()

    def attempt(more: tuple[str, ...]) -> PackageSet:
        try:
            return solver.solve(site, (*specs, *more), platform, site.catalog.conda.left_out, locked)
        except UnsolvableError:
            # What is left out names one platform's build, and conflicts with another's.
            return solver.solve(site, (*specs, *more), platform, preferred=locked)

    # Another release of LLVM moves whatever it needs in other versions.
    if not kept or solver.clang_in(kept.specs) != solver.clang_in(specs):
        return attempt(())
    return replace(solver.solve_holding(attempt, specs, platform, locked), specs=specs)


def _shipped_file(site: Site, lock_name: str, platform: str) -> Path:
    return site.data / "locks" / f"{lock_name}.{platform}.json"


def _specs_by_lock(catalog: Catalog) -> dict[str, tuple[str, ...]]:
    releases = {name: catalog.conda.release_specs(version) for name, version in catalog.prebuilt.items()}
    return {_BUILD_TOOLS: catalog.conda.tool_specs(catalog.source.compiler)} | releases | catalog.part_packages
