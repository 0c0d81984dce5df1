"""Which releases of LLVM a channel has, and with which packages each makes a toolchain."""

import re
from collections.abc import Callable, Iterator, Mapping

import msgspec

from toyforge.toolchain.catalog import CondaDefaults
from toyforge.toolchain.conda import cxx_library
from toyforge.toolchain.conda.packages import LockedPackage, major_of, numbers_of

LIBRARIES = ("llvmdev", "mlir")
"""The packages with the headers, the libraries and the CMake files that projects build against."""

SURVEYED = (*LIBRARIES, "clangxx", "lld")


class Offer(msgspec.Struct, frozen=True):
    """A release that the solver can make a toolchain of."""

    version: str
    specs: tuple[str, ...]
    """For its libraries, a compiler and a linker."""
    libraries: tuple[LockedPackage, ...]

    @property
    def has_mlir(self) -> bool:
        return f"mlir=={self.version}" in self.specs

    @property
    def has_own_clang(self) -> bool:
        return f"clangxx=={self.version}" in self.specs


class Survey:
    """Tries a channel's releases on the solver."""

    def __init__(
        self,
        defaults: CondaDefaults,
        platform: str,
        versions: Mapping[str, set[str]],
        solve: Callable[[str, tuple[str, ...]], tuple[LockedPackage, ...]],
    ) -> None:
        """`versions` has those of each SURVEYED package. `solve` takes a version and specs, and may find nothing."""
        self._defaults, self._platform, self._versions, self._solve = defaults, platform, versions, solve
        final = (each for each in versions["llvmdev"] if re.fullmatch(r"\d+\.\d+\.\d+", each))
        self._releases = sorted((each for each in final if major_of(each) >= defaults.oldest_llvm), key=numbers_of)

    def of_major(self, major: int) -> Iterator[Offer]:
        """Yield the best first: the newest that has MLIR and its own clang, or as much of that as any has."""
        versions = [each for each in reversed(self._releases) if major_of(each) == major]
        attempts = [Offer(each, specs, ()) for each in versions for specs in self._specs_to_try(each)]
        found = set()
        for attempt in sorted(attempts, key=lambda each: (not each.has_mlir, not each.has_own_clang)):
            version = attempt.version
            if version not in found and (packages := self._solve(version, attempt.specs)):
                found.add(version)
                yield Offer(version, attempt.specs, tuple(each for each in packages if each.name in LIBRARIES))

    def best_of_each_major(self) -> Iterator[Offer]:
        majors = dict.fromkeys(map(major_of, self._releases))
        return filter(None, (next(self.of_major(major), None) for major in majors))

    def _specs_to_try(self, version: str) -> Iterator[tuple[str, ...]]:
        own = {name: f"{name}=={version}" for name in SURVEYED if version in self._versions[name]}
        libraries = tuple(own[name] for name in ("mlir", "llvmdev") if name in own)
        if "clangxx" in own and major_of(version) >= self._defaults.oldest_clang:
            if "lld" in own:
                yield (*libraries, own["clangxx"], own["lld"])
            yield (*libraries, own["clangxx"], "lld")
        # Only the package with a number in its name goes with another LLVM. It brings no C or C++ library along.
        for clang in sorted(self._defaults.other_clangs, key=lambda each: abs(each - major_of(version))):
            oldest = str(min(clang, major_of(version)))
            system = (f"sysroot_{self._platform}", f"binutils_impl_{self._platform}")
            cxx = cxx_library.constraints(self._defaults, oldest, self._platform, ())
            yield (*libraries, f"clang-{clang}", "lld", *system, *cxx)
