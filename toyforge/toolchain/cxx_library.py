"""Which version of libstdc++ goes with a release of LLVM."""

from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.pins import CondaPins


def package_names(platform: str) -> tuple[str, str]:
    """Return the packages with the library's headers and GCC's start files, which clang looks for in one folder."""
    return f"libstdcxx-devel_{platform}", f"libgcc-devel_{platform}"


def constraints(pins: CondaPins, clang_version: str, platform: str) -> tuple[str, ...]:
    """Return what keeps the solver from taking a library that is too new."""
    return tuple(f"{name} <{_newest_for(pins, clang_version) + 1}.0a0" for name in package_names(platform))


def is_too_new_in(pins: CondaPins, lock: Lock) -> bool:
    """Say whether the lock has a later library than its clang should have, which no project asked for."""
    versions = {name: version for name, version, _ in (package.name_version_build for package in lock.packages)}
    names = package_names(lock.platform)
    if "clangxx" not in versions or names[0] not in versions or set(names) & set(lock.added):
        return False
    return _major(versions[names[0]]) > _newest_for(pins, versions["clangxx"])


def _newest_for(pins: CondaPins, clang_version: str) -> int:
    reached = [first for first in pins.libstdcxx if first <= _major(clang_version)]
    return pins.libstdcxx[max(reached, default=min(pins.libstdcxx))]


def _major(version: str) -> int:
    return int(version.partition(".")[0])
