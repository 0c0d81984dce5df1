"""Makes one platform's entry of a lock, with each package that it had before at the version that it had."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UnsolvableError
from toyforge.base.workspace import Workspace
from toyforge.toolchain import cxx_library, prebuilt, solving
from toyforge.toolchain.lockfile import Lock, LockedPackage, name_in, names_in
from toyforge.toolchain.pinned import consistency
from toyforge.toolchain.pinned.changes import moves
from toyforge.toolchain.pinned.consistency import Demand
from toyforge.toolchain.pinned.records import Entry, ProjectLock
from toyforge.toolchain.pinned.salvage import Candidates
from toyforge.toolchain.pins import Pins

_Solver = Callable[[tuple[str, ...]], Lock]
"""Solves with these specs besides its own."""


@dataclass(frozen=True)
class EntryMaker:
    workspace: Workspace
    pins: Pins
    platform: str
    earlier: Candidates
    earlier_specs: tuple[str, ...] = ()
    """The `packages` of the earlier pin."""
    is_needed: bool = True
    afresh: bool = False
    """Whether to ask the channel even where one of toyforge's own locks would serve."""

    def make(self, lock: ProjectLock) -> Entry:
        demand = consistency.demand_of(lock)
        conda = self._agreed(self.earlier.conda, lambda each: consistency.conda_fault(each, demand))
        conda = conda or self._same_llvm(demand) or self._new_llvm(demand)
        return Entry(conda, self._on_top(conda, lock.pin.packages) if lock.recipe and lock.pin.packages else None)

    def _agreed(self, locks: list[Lock], fault_of: Callable[[Lock], str | None]) -> Lock | None:
        """Where two sides differ, each has lines of the other, and only the solver knows whether that is whole."""
        if len({frozenset(each.packages) for each in locks}) > 1:
            return None
        usable = (each for each in locks if not (self.is_needed and consistency.platform_fault(each)))
        return next((each for each in usable if not fault_of(each)), None)

    def _same_llvm(self, demand: Demand) -> Lock | None:
        """Solve again for what was asked then: what toyforge asks for today might move a package."""
        bases = [(each, self._own_specs(each)) for each in self.earlier.conda]
        if not (bases := [(each, specs) for each, specs in bases if demand.has_llvm_of(specs)]):
            return None
        locks, specs = [each for each, _ in bases], (*bases[0][1], *demand.packages)
        present = {package.name for each in locks for package in each.packages}
        left_out = tuple(e for e in solving.left_out_of(self.pins.conda, demand.version) if name_in(e) not in present)
        self._announce(demand)

        def solve(more: tuple[str, ...]) -> Lock:
            preferred = self._preferred(locks)
            return solving.solve(self.workspace, self.pins.conda, (*specs, *more), self.platform, left_out, preferred)

        without_added = Demand(demand.version, demand.is_release)
        is_sound = all(not consistency.conda_fault(replace(each, added=()), without_added) for each in locks)
        lock = self._holding(solve, specs, locks, may_move=not is_sound)
        return replace(lock, specs=specs, added=names_in(demand.packages))

    def _new_llvm(self, demand: Demand) -> Lock:
        conda, version = self.pins.conda, demand.version
        specs = (solving.release_specs if demand.is_release else solving.tool_specs)(conda, version)
        needs_solving = self.afresh or demand.packages or (demand.is_release and solving.left_out_of(conda, version))
        if not needs_solving and (own := self._own(specs)):
            return own
        self._announce(demand)
        preferred = self._preferred([])
        if not demand.is_release:
            return solving.solve(self.workspace, conda, specs, self.platform, preferred=preferred)
        try:
            return solving.solve_release(self.workspace, conda, version, demand.packages, self.platform, preferred)
        except UnsolvableError as error:
            error.remedy = (
                "Check `llvm: version:` and `packages:`. "
                f"A release that is not prebuilt can be built from its commit, which has the tag llvmorg-{version}."
            )
            raise

    def _on_top(self, tools: Lock, packages: tuple[str, ...]) -> Lock:
        locks = self.earlier.with_packages
        if agreed := self._agreed(locks, lambda each: consistency.on_top_fault(each, tools, packages)):
            return agreed
        console.say(f"Solving {', '.join(packages)} for {self.platform}")

        def solve(more: tuple[str, ...]) -> Lock:
            preferred = self._preferred(locks)
            return solving.solve_on_top(self.workspace, self.pins.conda, tools, (*packages, *more), preferred)

        is_sound = all(set(tools.packages) <= set(each.packages) and not consistency.own_fault(each) for each in locks)
        exact = (f"{each.name}=={each.version}" for each in tools.packages)
        lock = self._holding(solve, (*exact, *packages), locks, may_move=not is_sound)
        return replace(lock, specs=(*tools.specs, *packages), added=names_in(packages))

    def _holding(self, solve: _Solver, specs: tuple[str, ...], locks: list[Lock], may_move: bool) -> Lock:
        """Solve so that no package of `locks` moves, but for those that `specs` rule out.

        The solver only prefers them, and would move one to take the newest of an added package. So whatever it moves
        is asked for exactly in a further round.
        """
        held = [
            package
            for package in _packages_of(locks)
            if package.subdir in (self.platform, "noarch")
            and all(package.meets(spec) for spec in specs if name_in(spec) == package.name)
        ]
        # Unless it is asked for, the C++ library would be the one that toyforge chooses today.
        exact = {each.name for each in held} & set(cxx_library.package_names(self.platform))
        first: Lock | None = None
        while True:
            try:
                lock = solve(tuple(_one_of([each for each in held if each.name == name]) for name in sorted(exact)))
            except UnsolvableError:
                first = first or solve(())
                break
            first, moved = first or lock, set(moves(held, lock.packages))
            if not moved:
                return lock
            if moved <= exact:
                break
            exact |= moved
        if may_move:
            return first
        raise ToolchainError(
            f"locking {self.platform} would move {', '.join(moves(held, first.packages).values())}",
            "The new packages need that, or the channel no longer has the locked ones. "
            "Ask for those versions in `packages`, or run `toyforge toolchain-lock --update`.",
        )

    def _preferred(self, locks: list[Lock]) -> tuple[LockedPackage, ...]:
        """The solver takes the first of each name. Of two sides, the newer is the one that somebody asked for."""
        import rattler

        packages = _packages_of(locks)
        if len(locks) > 1:
            packages.sort(key=lambda each: rattler.Version(each.version), reverse=True)
        return tuple(dict.fromkeys((*packages, *self.earlier.packages)))

    def _own_specs(self, lock: Lock) -> tuple[str, ...]:
        """Return toyforge's part of the specs. The project's follow it, and may repeat some of it."""
        own, added = list(lock.specs), list[str]()
        names = {*lock.added, *names_in(self.earlier_specs)}
        while own and name_in(own[-1]) in names and own[-1] not in added:
            if name_in(own[-1]) in names_in(added) and own[-1] not in self.earlier_specs:
                break
            added.append(own.pop())
        return tuple(own)

    def _own(self, specs: tuple[str, ...]) -> Lock | None:
        """Taking toyforge's own lock needs no network, and lets projects share one installed toolchain."""
        llvm_versions = {each.version for each in self.earlier.packages if each.name == "clangxx"}
        others = [each for each in self.earlier.packages if each.version not in llvm_versions]
        for lock in prebuilt.own_locks(self.workspace, self.pins, self.platform).values():
            if set(lock.specs) == set(specs) and not moves(others, lock.packages):
                return replace(lock, extends=())
        return None

    def _announce(self, demand: Demand) -> None:
        subject = f"LLVM {demand.version}" if demand.is_release else "the build tools"
        console.say(f"Solving {subject} for {self.platform}")


def _packages_of(locks: Iterable[Lock]) -> list[LockedPackage]:
    return list(dict.fromkeys(package for lock in locks for package in lock.packages))


def _one_of(packages: list[LockedPackage]) -> str:
    """Return the spec that asks for one of these packages, which have one name."""
    versions = "|".join(f"=={each.version}" for each in packages)
    builds = "|".join(re.escape(each.name_version_build[2]) for each in packages)
    return f'{packages[0].name} {versions}[build="^({builds})$"]'
