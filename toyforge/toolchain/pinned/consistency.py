"""What must hold between the parts of a lock. Reading refuses by these rules, and locking keeps by the same.

Each function returns the first fault, in words that follow "the entry", or None.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from toyforge.toolchain.lockfile import Lock, name_in, names_in
from toyforge.toolchain.pinned.records import Entry, ProjectLock

_COMPILER = ("clangxx", "lld")
_RELEASE = ("mlir", "llvmdev", *_COMPILER)
# These come only as dependencies, under such names as libllvm21 and clang-21.
_PARTS_OF_COMPILER = ("clang",)
_PARTS_OF_RELEASE = ("clang", "libllvm", "libmlir", "llvm-tools")


@dataclass(frozen=True)
class Demand:
    """What the pin asks of one list of packages."""

    version: str
    is_release: bool
    """Whether it is all of LLVM and MLIR, or only the compiler that builds a source."""
    packages: tuple[str, ...] = ()

    @property
    def llvm_specs(self) -> set[str]:
        return {f"{name}=={self.version}" for name in (_RELEASE if self.is_release else _COMPILER)}

    def has_llvm_of(self, specs: tuple[str, ...]) -> bool:
        return {spec for spec in specs if name_in(spec) in _RELEASE and "==" in spec} == self.llvm_specs


def demand_of(lock: ProjectLock) -> Demand:
    """Return what each entry's `conda` must be."""
    if lock.recipe:
        return Demand(lock.recipe.compiler, is_release=False)
    return Demand(lock.pin.version or "", is_release=True, packages=lock.pin.packages)


def entry_fault(lock: ProjectLock, platform: str, entry: Entry, is_needed: bool) -> str | None:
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


def platform_fault(lock: Lock) -> str | None:
    strays = (each for each in lock.packages if each.subdir not in (lock.platform, "noarch"))
    return next((f"has {each.file}, which is for {each.subdir}" for each in strays), None)


def conda_fault(lock: Lock, demand: Demand) -> str | None:
    if fault := next(_llvm_faults(lock, demand), None):
        return fault
    return _request_fault(lock, demand.packages) or own_fault(lock)


def on_top_fault(lock: Lock, tools: Lock, packages: tuple[str, ...]) -> str | None:
    if lacking := [each.file for each in tools.packages if each not in lock.packages]:
        return f"has {lacking[0]} in `conda` and not in `with_packages`"
    return _request_fault(lock, packages) or own_fault(lock)


def own_fault(lock: Lock) -> str | None:
    """The packages must be one answer to the lock's own specs."""
    by_name = {each.name: each for each in lock.packages}
    for name, count in Counter(each.name for each in lock.packages).items():
        if count > 1:
            return f"has {name} twice"
    for sha256, count in Counter(each.sha256 for each in lock.packages).items():
        if count > 1:
            return f"gives the hash {sha256[:12]} to two files"
    # The solver takes names such as __glibc from the system.
    for spec in (spec for spec in lock.specs if not spec.startswith("__")):
        if not (package := by_name.get(name_in(spec))):
            return f"lacks {spec}"
        if not package.meets(spec):
            return f"has {package.file} for {spec}"
    return None


def _llvm_faults(lock: Lock, demand: Demand) -> Iterator[str]:
    families: dict[tuple[str, bool], list[str]] = {}
    for package in lock.packages:
        stem = package.name.rstrip("0123456789-")
        if stem in ((*_RELEASE, *_PARTS_OF_RELEASE) if demand.is_release else (*_COMPILER, *_PARTS_OF_COMPILER)):
            families.setdefault((stem, stem == package.name), []).append(package.version)
    # Another package may bring a second LLVM's libraries along.
    for (stem, _), versions in families.items():
        if demand.version not in versions:
            yield f"has {stem} {versions[0]}, not {demand.version}"
    if not demand.llvm_specs <= set(lock.specs):
        yield f"was not solved for {min(demand.llvm_specs - set(lock.specs))}"
    if not demand.is_release and "mlir" in names_in(lock.specs):
        yield "holds a prebuilt release, and the pin is a source"


def _request_fault(lock: Lock, packages: tuple[str, ...]) -> str | None:
    if lacking := [spec for spec in packages if spec not in lock.specs or name_in(spec) not in lock.added]:
        return f"was not solved for {', '.join(lacking)}"
    if unasked := sorted(set(lock.added) - set(names_in(packages))):
        return f"adds {', '.join(unasked)}, which the pin does not ask for"
    return None
