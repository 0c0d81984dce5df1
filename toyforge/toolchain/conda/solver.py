"""What the conda solver is asked for, and what is tried when a channel cannot give all of it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UnsolvableError, UsageError, suggest
from toyforge.base.machine import HOST, LOCKABLE
from toyforge.toolchain.conda import client, cxx_library
from toyforge.toolchain.conda.client import Wanted
from toyforge.toolchain.conda.offers import Offer
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, major_of, moves, name_in, names_in, numbers_of
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.site import Site

PLATFORMS = tuple(platform.conda_name for platform in LOCKABLE)

_CLANG = re.compile(r"(?:clangxx==|clang-)([\d.]+)")


def require_lockable(platform: str) -> None:
    if platform not in PLATFORMS:
        raise UsageError(f"cannot lock for the platform {platform}", suggest(platform, PLATFORMS))


def require_lockable_host() -> None:
    if HOST not in LOCKABLE:
        remedy = "Work in the container, or name any MLIR install with `--toolchain PREFIX`."
        raise ToolchainError(f"toyforge has no toolchains for {host_platform()}", remedy)


def clang_in(specs: tuple[str, ...]) -> str:
    """Return the version of clang that these specs ask for, if they do."""
    return next((match[1] for match in map(_CLANG.fullmatch, specs) if match), "")


def solve(
    site: Site,
    specs: tuple[str, ...],
    platform: str,
    left_out: tuple[str, ...] = (),
    preferred: tuple[LockedPackage, ...] = (),
) -> PackageSet:
    """Solve `specs`, and fit the C++ library to the clang that they name, unless they name a library themselves."""
    names_library, clang = set(names_in(specs)) & set(cxx_library.package_names(platform)), clang_in(specs)
    limits = cxx_library.constraints(site.catalog.conda, clang, platform, preferred) if clang else ()
    return client.solve(site, Wanted(specs, platform, () if names_library else limits, preferred, left_out))


def offer_for(site: Site, number: str, platform: str) -> Offer:
    """Return the channel's release of this version, or the best of this major."""
    offers = client.survey(site, platform, major := major_of(number))
    if offer := next((each for each in offers if number in (each.version, str(major))), None):
        return offer
    by_version = {each.version: each for each in (*client.survey(site, platform), *offers)}
    in_order = [by_version[version] for version in sorted(by_version, key=numbers_of)]
    kinds = {
        "With MLIR": [each.version for each in in_order if each.has_mlir],
        "Without MLIR": [each.version for each in in_order if not each.has_mlir],
    }
    listing = " ".join(f"{kind}, it has {', '.join(versions)}." for kind, versions in kinds.items() if versions)
    raise UnsolvableError(
        f"{site.catalog.conda.channel} has no LLVM {number} that can be installed on {platform}",
        "A name such as prebuilt-19 chooses a major, and one such as prebuilt-19.1.7 a version.",
        listing or "It has no other release either. Check TOYFORGE_CONDA_MIRROR.",
    )


def solve_release(
    site: Site, version: str, platform: str, added: tuple[str, ...] = (), preferred: tuple[LockedPackage, ...] = ()
) -> PackageSet:
    """Solve a release and the `added` packages. Only one that is not the catalog's may lack MLIR or its own clang."""
    if version in site.catalog.prebuilt.values():
        return _solve_with_optional(site, version, (), platform, added, preferred)
    return solve_offer(site, offer_for(site, version, platform), platform, added, preferred)


def solve_offer(
    site: Site, offer: Offer, platform: str, added: tuple[str, ...] = (), preferred: tuple[LockedPackage, ...] = ()
) -> PackageSet:
    solved = _solve_with_optional(site, offer.version, offer.specs, platform, added, preferred)
    if not offer.has_mlir:
        console.say(f"This channel has no MLIR {offer.version}, so the toolchain is LLVM alone")
    if not offer.has_own_clang:
        console.say(f"The compiler that goes with LLVM {offer.version} is clang {clang_in(offer.specs)}")
    return solved


def _solve_with_optional(
    site: Site,
    version: str,
    llvm: tuple[str, ...],
    platform: str,
    added: tuple[str, ...],
    preferred: tuple[LockedPackage, ...],
) -> PackageSet:
    """Solve with as many of the optional packages as the channel has for this release."""
    defaults = site.catalog.conda
    if llvm and clang_in(llvm) != version:
        # Clang's tools would bring the release's own clang along, which is not wanted or not there.
        defaults = replace(defaults, for_projects=tuple(each for each in defaults.for_projects if "clang" not in each))

    def attempt(optional: tuple[str, ...], left_out: tuple[str, ...]) -> PackageSet:
        specs = replace(defaults, for_projects=optional).release_specs(version, llvm)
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
    taken: tuple[str, ...] = ()
    for optional in defaults.for_projects:
        with suppress(UnsolvableError):
            solved = attempt((*taken, optional), left_out)
            taken += (optional,)
    lacking = [spec for spec in defaults.project_specs(version) if spec not in solved.specs]
    # Until a library's headers got a package of their own, they came with the library.
    lacking = [spec for spec in lacking if not solved.version_of(name_in(spec).removesuffix("-devel"))]
    if left_out or lacking:
        console.warn(f"this channel has no {', '.join(names_in((*left_out, *lacking)))} to go with LLVM {version}")
    return solved


def solve_on_top(
    site: Site, base: PackageSet, added: tuple[str, ...], preferred: tuple[LockedPackage, ...] = ()
) -> PackageSet:
    """Return `base` with more packages, and with each of its own as it is."""
    exact = ("{} =={} {}".format(*package.name_version_build) for package in base.packages)
    solved = client.solve(site, Wanted((*exact, *added), base.platform, preferred=preferred))
    return replace(solved, specs=(*base.specs, *added), added=names_in(added))


def solve_holding(
    attempt: Callable[[tuple[str, ...]], PackageSet],
    specs: tuple[str, ...],
    platform: str,
    locked: Iterable[LockedPackage],
    may_move: bool = False,
) -> PackageSet:
    """Solve so that no `locked` package moves, but for those that `specs` rule out.

    `attempt` solves `specs` and the further ones that it is given. The solver only prefers the locked packages, and
    would move one to take the newest of an added package. So whatever it moves is asked for exactly in the next round.
    """
    held = [
        package
        for package in locked
        if package.subdir in (platform, "noarch")
        and all(package.meets(spec) for spec in specs if name_in(spec) == package.name)
    ]
    # Unless it is asked for, the C++ library would be the one that toyforge chooses today.
    exact = {each.name for each in held} & set(cxx_library.package_names(platform))
    first: PackageSet | None = None
    while True:
        try:
            solved = attempt(tuple(_one_of([each for each in held if each.name == name]) for name in sorted(exact)))
        except UnsolvableError:
            first = first or attempt(())
            break
        first, moved = first or solved, set(moves(held, solved.packages))
        if not moved:
            return solved
        if moved <= exact:
            break
        exact |= moved
    if may_move:
        return first
    raise ToolchainError(
        f"locking {platform} would move {', '.join(moves(held, first.packages).values())}",
        "The new packages need that, or the channel no longer has the locked ones. "
        "Ask for those versions, as a project does in `packages`, or run `toyforge toolchain-lock --update`.",
    )


def _one_of(packages: list[LockedPackage]) -> str:
    """Return the spec that asks for one of these packages, which have one name."""
    versions = "|".join(f"=={each.version}" for each in packages)
    builds = "|".join(re.escape(each.name_version_build[2]) for each in packages)
    return f'{packages[0].name} {versions}[build="^({builds})$"]'
