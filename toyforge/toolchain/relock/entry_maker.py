"""Makes one platform's entry of a lock, with each package that it had before at the version that it had."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UnsolvableError
from toyforge.toolchain.builtin_pin import shipped_packages, solved_packages
from toyforge.toolchain.conda import solver
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, moves, name_in, names_in
from toyforge.toolchain.lock import (
    Demand,
    Entry,
    Lock,
    conda_fault,
    demand_of,
    entry_fault,
    on_top_fault,
    own_fault,
    platform_fault,
)
from toyforge.toolchain.relock.salvage import Candidates
from toyforge.toolchain.site import Site


@dataclass(frozen=True)
class EntryMaker:
    site: Site
    platform: str
    earlier: Candidates
    earlier_specs: tuple[str, ...] = ()
    """The `packages` of the earlier pin."""
    is_needed: bool = True
    """Whether the packages are to run on this platform now, so that those of another may not stay."""
    afresh: bool = False
    """Whether to ask the channel even where the packages of a built-in pin would serve."""

    def make(self, lock: Lock) -> Entry:
        """Never return what reading the lock would refuse."""
        if not (self.platform in solver.PLATFORMS or self.earlier.conda):
            raise UnsolvableError(f"toyforge cannot lock for the platform `{self.platform}`")
        demand = demand_of(lock)
        conda = self._agreed(self.earlier.conda, lambda each: conda_fault(each, demand))
        conda = conda or self._same_llvm(demand) or self._new_llvm(demand)
        entry = Entry(conda, self._on_top(conda, lock.pin.packages) if lock.recipe and lock.pin.packages else None)
        if fault := entry_fault(lock, self.platform, entry, self.is_needed):
            raise ToolchainError(f"the new entry for {self.platform} {fault}", "Check `packages`, and the mirror.")
        return entry

    def _agreed(self, sides: list[PackageSet], fault_of: Callable[[PackageSet], str | None]) -> PackageSet | None:
        """Where two sides differ, each has lines of the other, and only the solver knows whether that is whole."""
        if len({frozenset(each.packages) for each in sides}) > 1:
            return None
        usable = (each for each in sides if not (self.is_needed and platform_fault(each)))
        return next((each for each in usable if not fault_of(each)), None)

    def _same_llvm(self, demand: Demand) -> PackageSet | None:
        """Solve again for what was asked then: what toyforge asks for today might move a package."""
        bases = [(each, self._own_specs(each)) for each in self.earlier.conda]
        if not (bases := [(each, specs) for each, specs in bases if demand.has_llvm_of(specs)]):
            return None
        sides, specs = [each for each, _ in bases], (*bases[0][1], *demand.packages)
        present = {package.name for each in sides for package in each.packages}
        may_lack = self.site.catalog.conda.left_out_of(demand.version)
        left_out = tuple(each for each in may_lack if name_in(each) not in present)
        self._announce(demand)

        def solve(more: tuple[str, ...]) -> PackageSet:
            preferred = self._preferred(sides)
            return solver.solve(self.site, (*specs, *more), self.platform, left_out, preferred)

        without_added = Demand(demand.version, demand.is_release)
        is_sound = all(not conda_fault(replace(each, added=()), without_added) for each in sides)
        solved = solver.solve_holding(solve, specs, self.platform, _packages_of(sides), may_move=not is_sound)
        return replace(solved, specs=specs, added=names_in(demand.packages))

    def _new_llvm(self, demand: Demand) -> PackageSet:
        conda, version = self.site.catalog.conda, demand.version
        specs = conda.release_specs(version) if demand.is_release else conda.tool_specs(version)
        needs_solving = self.afresh or demand.packages or (demand.is_release and conda.left_out_of(version))
        if not needs_solving and (shipped := self._shipped(specs, demand)):
            return shipped
        self._announce(demand)
        preferred = self._preferred([])
        if not demand.is_release:
            return solver.solve(self.site, specs, self.platform, preferred=preferred)
        try:
            return solver.solve_release(self.site, version, self.platform, demand.packages, preferred)
        except UnsolvableError as error:
            error.remedy = (
                "Check `llvm: version:` and `packages:`. "
                f"A release that is not prebuilt can be built from its commit, which has the tag llvmorg-{version}."
            )
            raise

    def _on_top(self, tools: PackageSet, packages: tuple[str, ...]) -> PackageSet:
        sides = self.earlier.with_packages
        if agreed := self._agreed(sides, lambda each: on_top_fault(each, tools, packages)):
            return agreed
        console.say(f"Solving {', '.join(packages)} for {self.platform}")

        def solve(more: tuple[str, ...]) -> PackageSet:
            preferred = self._preferred(sides)
            return solver.solve_on_top(self.site, tools, (*packages, *more), preferred)

        is_sound = all(set(tools.packages) <= set(each.packages) and not own_fault(each) for each in sides)
        exact = (f"{each.name}=={each.version}" for each in tools.packages)
        held = _packages_of(sides)
        solved = solver.solve_holding(solve, (*exact, *packages), self.platform, held, may_move=not is_sound)
        return replace(solved, specs=(*tools.specs, *packages), added=names_in(packages))

    def _preferred(self, sides: list[PackageSet]) -> tuple[LockedPackage, ...]:
        """The solver takes the first of each name. Of two sides, the newer is the one that somebody asked for."""
        import rattler

        packages = _packages_of(sides)
        if len(sides) > 1:
            packages.sort(key=lambda each: rattler.Version(each.version), reverse=True)
        return tuple(dict.fromkeys((*packages, *self.earlier.packages)))

    def _own_specs(self, earlier: PackageSet) -> tuple[str, ...]:
        """Return toyforge's part of the specs. The project's follow it, and may repeat some of it."""
        own, added = list(earlier.specs), list[str]()
        names = {*earlier.added, *names_in(self.earlier_specs)}
        while own and name_in(own[-1]) in names and own[-1] not in added:
            if name_in(own[-1]) in names_in(added) and own[-1] not in self.earlier_specs:
                break
            added.append(own.pop())
        return tuple(own)

    def _shipped(self, specs: tuple[str, ...], demand: Demand) -> PackageSet | None:
        """Taking a built-in pin's packages needs no network, and lets projects share one installed toolchain."""
        llvm_versions = {each.version for each in self.earlier.packages if each.name == "clangxx"}
        others = [each for each in self.earlier.packages if each.version not in llvm_versions]
        shipped, solved = (source(self.site, self.platform).values() for source in (shipped_packages, solved_packages))
        fitting = [each for each in shipped if set(each.specs) == set(specs)]
        fitting += [each for each in solved if demand.has_llvm_of(each.specs)]
        return next((replace(each, extends=()) for each in fitting if not moves(others, each.packages)), None)

    def _announce(self, demand: Demand) -> None:
        subject = f"LLVM {demand.version}" if demand.is_release else "the build tools"
        console.say(f"Solving {subject} for {self.platform}")


def _packages_of(sides: Iterable[PackageSet]) -> list[LockedPackage]:
    return list(dict.fromkeys(package for side in sides for package in side.packages))
