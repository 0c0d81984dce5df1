"""Which version of libstdc++ goes with a release of LLVM."""

from toyforge.toolchain.catalog import CondaDefaults
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, major_of
from toyforge.toolchain.model import TOOLS_FOLDER, Toolchain

_ANY_VERSION = 999


def package_names(platform: str) -> tuple[str, str]:
    """Return the packages with the library's headers and GCC's start files, which clang looks for in one folder."""
    return f"libstdcxx-devel_{platform}", f"libgcc-devel_{platform}"


def constraints(
    defaults: CondaDefaults, clang: str, platform: str, locked: tuple[LockedPackage, ...]
) -> tuple[str, ...]:
    """Return what keeps the solver from taking too new a library. One that is `locked` with this clang may stay."""
    names, limits = package_names(platform), [_newest_for(defaults, clang)]
    if any((package.name, package.version) == ("clangxx", clang) for package in locked):
        limits += [major_of(package.version) for package in locked if package.name in names]
    return tuple(f"{name} <{max(limits) + 1}.0a0" for name in names)


def is_too_new_in(defaults: CondaDefaults, locked: PackageSet) -> bool:
    """Say whether the set has a later library than its clang should have, which no project asked for."""
    versions = {package.name: package.version for package in locked.packages}
    names = package_names(locked.platform)
    if "clangxx" not in versions or names[0] not in versions or set(names) & set(locked.added):
        return False
    return major_of(versions[names[0]]) > _newest_for(defaults, versions["clangxx"])


def is_too_new_for(defaults: CondaDefaults, toolchain: Toolchain) -> bool:
    """Say the same of a toolchain that toyforge has installed, whose lock is not at hand."""
    tools = toolchain.prefix / TOOLS_FOLDER if toolchain.manifest.kind == "source" else toolchain.prefix
    return toolchain.manifest.kind != "external" and any(
        major_of(headers.parents[1].name) > _newest_for(defaults, clang.name)
        for headers in tools.glob("lib/gcc/*/*/include/c++")
        for clang in tools.glob("lib/clang/*")
    )


def _newest_for(defaults: CondaDefaults, clang_version: str) -> int:
    if not defaults.libstdcxx:
        return _ANY_VERSION
    reached = [first for first in defaults.libstdcxx if first <= major_of(clang_version)]
    return defaults.libstdcxx[max(reached, default=min(defaults.libstdcxx))]
