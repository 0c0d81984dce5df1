"""What the conda solver is asked for, and what is tried when a channel cannot give all of it."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UnsolvableError, UsageError, suggest
from toyforge.base.machine import HOST, LOCKABLE
from toyforge.toolchain.conda import client, cxx_library
from toyforge.toolchain.conda.client import Wanted
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, names_in
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.site import Site

PLATFORMS = tuple(platform.conda_name for platform in LOCKABLE)

_CLANG = "clangxx=="


def require_lockable(platform: str) -> None:
    if platform not in PLATFORMS:
        raise UsageError(f"cannot lock for the platform {platform}", suggest(platform, PLATFORMS))


def require_lockable_host() -> None:
    if HOST not in LOCKABLE:
        remedy = "Work in the container, or name any MLIR install with `--toolchain PREFIX`."
        raise ToolchainError(f"toyforge has no toolchains for {host_platform()}", remedy)


def solve(
    site: Site,
    specs: tuple[str, ...],
    platform: str,
    left_out: tuple[str, ...] = (),
    preferred: tuple[LockedPackage, ...] = (),
) -> PackageSet:
    """Solve `specs`, which name one clang. The C++ library fits that, unless they name one themselves."""
    clang = next(spec.removeprefix(_CLANG) for spec in specs if spec.startswith(_CLANG))
    names_library = set(names_in(specs)) & set(cxx_library.package_names(platform))
    constraints = () if names_library else cxx_library.constraints(site.catalog.conda, clang, platform, preferred)
    return client.solve(site, Wanted(specs, platform, constraints, preferred, left_out))


def solve_release(
    site: Site, version: str, platform: str, added: tuple[str, ...] = (), preferred: tuple[LockedPackage, ...] = ()
) -> PackageSet:
    """Solve a release and the `added` packages, with as many of the optional ones as the channel has for it."""
    defaults = site.catalog.conda

    def attempt(optional: tuple[str, ...], left_out: tuple[str, ...]) -> PackageSet:
        specs = replace(defaults, for_projects=optional).release_specs(version)
        return replace(solve(site, (*specs, *added), platform, left_out, preferred), added=names_in(added))

    with suppress(UnsolvableError):
        return attempt(defaults.for_projects, ())
    left_out: tuple[str, ...] = ()
    try:
        solved = attempt((), left_out)
    except UnsolvableError:
        if not (left_out := defaults.left_out_of(version)):
            raise
        solved = attempt((), left_out)
    for optional in _ever_shorter(defaults.for_projects):
        with suppress(UnsolvableError):
            solved = attempt(optional, left_out)
            break
    lacking = [spec for spec in defaults.project_specs(version) if spec not in solved.specs]
    console.warn(f"this channel has no {', '.join(names_in((*left_out, *lacking)))} to go with LLVM {version}")
    return solved


def solve_on_top(
    site: Site, base: PackageSet, added: tuple[str, ...], preferred: tuple[LockedPackage, ...] = ()
) -> PackageSet:
    """Return `base` with more packages, and with each of its own as it is."""
    exact = ("{} =={} {}".format(*package.name_version_build) for package in base.packages)
    solved = client.solve(site, Wanted((*exact, *added), base.platform, preferred=preferred))
    return replace(solved, specs=(*base.specs, *added), added=names_in(added))


def _ever_shorter(specs: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (specs[:count] for count in range(len(specs), 0, -1))
