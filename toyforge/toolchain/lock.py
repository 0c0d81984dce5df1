"""A lock: all that a pin's toolchain is made from, by hash, for each platform. It alone gives the identity.

Reading a lock refuses by the rules here, and making one keeps by the same. Each `*_fault` function returns the first
fault, in words that follow "the entry", or None.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from toyforge.base import documents
from toyforge.toolchain.conda.packages import PackageSet, Sha256, name_in, names_in
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pin import Pin

_COMPILER = ("clangxx", "lld")
_RELEASE = ("mlir", "llvmdev", *_COMPILER)
# These come only as dependencies, under such names as libllvm21 and clang-21.
_PARTS_OF_COMPILER = ("clang",)
_PARTS_OF_RELEASE = ("clang", "libllvm", "libmlir", "llvm-tools")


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
    conda: PackageSet
    """A release's packages, or the tools that build a source."""
    with_packages: PackageSet | None = None
    """For a source: those tools together with the project's own packages."""
    published: Published | None = None


class Lock(documents.Record, frozen=True, omit_defaults=True):
    pin: Pin
    platforms: dict[str, Entry]
    recipe: Recipe | None = None
    """None for a prebuilt release."""
    needs: tuple[str, ...] | None = None
    """For a commit without `targets`: the names that were found in the project. None stands for the whole SDK."""

    @property
    def covers_host(self) -> bool:
        return host_platform() in self.platforms

    @property
    def entry(self) -> Entry:
        """This machine's."""
        return self.platforms[host_platform()]

    @property
    def identity(self) -> str:
        """Of this machine's toolchain."""
        return self.identity_of(self.entry)

    @property
    def options(self) -> dict[str, str]:
        """The CMake options of a source."""
        return self.recipe.options | self.pin.options if self.recipe else {}

    @property
    def is_whole(self) -> bool:
        return not self.pin.targets and self.needs is None

    @property
    def targets(self) -> tuple[str, ...]:
        """What must be built of a source. Without any, and without `needs`, that is the whole SDK."""
        if not self.recipe or self.is_whole:
            return ()
        return tuple(sorted({*self.pin.targets, *self.recipe.essential_targets}))

    def with_entry(self, platform: str, entry: Entry) -> Self:
        return msgspec.structs.replace(self, platforms=dict(sorted({**self.platforms, platform: entry}.items())))

    def with_needs(self, needs: Iterable[str] | None) -> Self:
        """What was published for other needs is another toolchain, and is dropped."""
        if (names := None if needs is None else tuple(sorted(set(needs)))) == self.needs:
            return self
        platforms = {name: msgspec.structs.replace(entry, published=None) for name, entry in self.platforms.items()}
        return msgspec.structs.replace(self, needs=names, platforms=platforms)

    def identity_of(self, entry: Entry) -> str:
        return documents.fingerprint(self.inputs_of(entry))

    def inputs_of(self, entry: Entry) -> dict[str, Any]:
        """Return all that the toolchain's contents depend on. A change here orphans every stored toolchain."""
        if not self.recipe:
            return entry.conda.inputs
        return self.object_inputs_of(entry) | {
            "patches": [{"name": patch.name, "sha256": patch.sha256} for patch in self.pin.patches],
            "components": "all" if self.is_whole else sorted([*self.targets, *self.recipe.components]),
            **({} if self.needs is None else {"needs": list(self.needs)}),
            **(entry.with_packages.inputs if entry.with_packages else {}),
        }

    def object_inputs_of(self, entry: Entry) -> dict[str, Any]:
        """Return the inputs that two builds of a source must have in common in order to share their objects."""
        return {
            **({"commit": self.pin.commit} if self.pin.commit else {"archive": self.pin.sha256}),
            "options": self.options,
            "compiler": entry.conda.digest,
            "platform": entry.conda.platform,
        }


@dataclass(frozen=True)
class Demand:
    """What the pin asks of one set of packages."""

    version: str
    is_release: bool
    """Whether it is all of LLVM and MLIR, or only the compiler that builds a source."""
    packages: tuple[str, ...] = ()

    def llvm_specs_among(self, specs: tuple[str, ...]) -> set[str]:
        """Return those that `specs` must have. A channel may lack a release's MLIR, or its own clang or lld."""
        asked = {"llvmdev", *names_in(spec for spec in specs if "==" in spec)}
        return {f"{name}=={self.version}" for name in (asked.intersection(_RELEASE) if self.is_release else _COMPILER)}

    def has_llvm_of(self, specs: tuple[str, ...]) -> bool:
        return {spec for spec in specs if name_in(spec) in _RELEASE and "==" in spec} == self.llvm_specs_among(specs)


def demand_of(lock: Lock) -> Demand:
    """Return what each entry's `conda` must be."""
    if lock.recipe:
        return Demand(lock.recipe.compiler, is_release=False)
    return Demand(lock.pin.version or "", is_release=True, packages=lock.pin.packages)


def differences(one: msgspec.Struct, other: msgspec.Struct) -> str:
    """Name the keys in which two pins, or two recipes, differ."""
    return ", ".join(key for key in one.__struct_fields__ if getattr(one, key) != getattr(other, key))


def contradiction_in(lock: Lock) -> str | None:
    """Say how the parts of the lock do not fit each other, if they do not."""
    if bool(lock.pin.version) == bool(lock.recipe):
        return "its `recipe` does not fit its `pin`"
    if lock.needs is not None and not lock.pin.follows_project:
        return "it has `needs`, which its `pin` does not take"
    for platform, entry in lock.platforms.items():
        if fault := entry_fault(lock, platform, entry, is_needed=platform == host_platform()):
            return f"the entry for {platform} {fault}"
    # A release is known by its packages. Only `published` can show that a source's entry is of another commit.
    published = lock.entry.published if lock.recipe and lock.covers_host else None
    if published and published.identity != lock.identity:
        return f"what it has as published for {host_platform()} was built from another pin"
    return None


def entry_fault(lock: Lock, platform: str, entry: Entry, is_needed: bool) -> str | None:
    """`is_needed` says that its packages are to run on `platform`. Only there can they be replaced for certain."""
    for each in filter(None, (entry.conda, entry.with_packages)):
        if each.platform != platform:
            return f"was made for {each.platform}"
        if is_needed and (fault := platform_fault(each)):
            return fault
    if fault := conda_fault(entry.conda, demand_of(lock)):
        return fault
    on_top = lock.pin.packages if lock.recipe else ()
    if entry.with_packages and on_top:
        return on_top_fault(entry.with_packages, entry.conda, on_top)
    if on_top:
        return f"lacks {', '.join(on_top)}"
    return "has `with_packages`, which the pin does not ask for" if entry.with_packages else None


def platform_fault(locked: PackageSet) -> str | None:
    strays = (each for each in locked.packages if each.subdir not in (locked.platform, "noarch"))
    return next((f"has {each.file}, which is for {each.subdir}" for each in strays), None)


def conda_fault(locked: PackageSet, demand: Demand) -> str | None:
    if fault := next(_llvm_faults(locked, demand), None):
        return fault
    return _request_fault(locked, demand.packages) or own_fault(locked)


def on_top_fault(locked: PackageSet, tools: PackageSet, packages: tuple[str, ...]) -> str | None:
    if lacking := [each.file for each in tools.packages if each not in locked.packages]:
        return f"has {lacking[0]} in `conda` and not in `with_packages`"
    return _request_fault(locked, packages) or own_fault(locked)


def own_fault(locked: PackageSet) -> str | None:
    """The packages must be one answer to their own specs."""
    by_name = {each.name: each for each in locked.packages}
    for name, count in Counter(each.name for each in locked.packages).items():
        if count > 1:
            return f"has {name} twice"
    for sha256, count in Counter(each.sha256 for each in locked.packages).items():
        if count > 1:
            return f"gives the hash {sha256[:12]} to two files"
    # The solver takes names such as __glibc from the system.
    for spec in (spec for spec in locked.specs if not spec.startswith("__")):
        if not (package := by_name.get(name_in(spec))):
            return f"lacks {spec}"
        if not package.meets(spec):
            return f"has {package.file} for {spec}"
    return None


def _llvm_faults(locked: PackageSet, demand: Demand) -> Iterator[str]:
    families: dict[tuple[str, bool], list[str]] = {}
    for package in locked.packages:
        stem = package.name.rstrip("0123456789-")
        if stem in ((*_RELEASE, *_PARTS_OF_RELEASE) if demand.is_release else (*_COMPILER, *_PARTS_OF_COMPILER)):
            families.setdefault((stem, stem == package.name), []).append(package.version)
    needed = demand.llvm_specs_among(locked.specs)
    # Another package may bring a second LLVM's libraries along.
    for (stem, _), versions in families.items():
        is_of_another_release = stem in ("clang", "lld") and not any(spec.startswith(stem) for spec in needed)
        if demand.version not in versions and not is_of_another_release:
            yield f"has {stem} {versions[0]}, not {demand.version}"
    if lacking := needed - set(locked.specs):
        yield f"was not solved for {min(lacking)}"
    if not demand.is_release and "llvmdev" in names_in(locked.specs):
        yield "holds a prebuilt release, and the pin is a source"


def _request_fault(locked: PackageSet, packages: tuple[str, ...]) -> str | None:
    if lacking := [spec for spec in packages if spec not in locked.specs or name_in(spec) not in locked.added]:
        return f"was not solved for {', '.join(lacking)}"
    if unasked := sorted(set(locked.added) - set(names_in(packages))):
        return f"adds {', '.join(unasked)}, which the pin does not ask for"
    return None
