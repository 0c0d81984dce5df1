"""What the conda solver is asked for, and what is tried when a channel cannot give all of it."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import UnsolvableError
from toyforge.base.locations import writable_cache
from toyforge.base.workspace import Workspace
from toyforge.toolchain import cxx_library
from toyforge.toolchain.conda_jobs import Wanted
from toyforge.toolchain.lockfile import Lock, LockedPackage, names_in
from toyforge.toolchain.pins import CondaPins

_CLANG = "clangxx=="


def tool_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    return (f"{_CLANG}{version}", f"lld=={version}", *pins.build_tools)


def project_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    """Return the packages that projects use and Toy does not need."""
    return tuple(spec.replace("{version}", version) for spec in pins.for_projects)


def release_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    return (f"mlir=={version}", f"llvmdev=={version}", *tool_specs(pins, version), *project_specs(pins, version))


def left_out_of(pins: CondaPins, version: str) -> tuple[str, ...]:
    return tuple(each for each in pins.left_out if each.split()[1] == version)


def solve(
    workspace: Workspace,
    pins: CondaPins,
    specs: tuple[str, ...],
    platform: str,
    left_out: tuple[str, ...] = (),
    preferred: tuple[LockedPackage, ...] = (),
) -> Lock:
    """Solve `specs`, which hold `tool_specs`. The C++ library fits their clang, unless they name one themselves."""
    clang_version = next(spec.removeprefix(_CLANG) for spec in specs if spec.startswith(_CLANG))
    names_library = set(names_in(specs)) & set(cxx_library.package_names(platform))
    constraints = () if names_library else cxx_library.constraints(pins, clang_version, platform, preferred)
    return _ask_solver(workspace, pins, Wanted(specs, platform, constraints, preferred), left_out)


def solve_release(
    workspace: Workspace,
    pins: CondaPins,
    version: str,
    added: tuple[str, ...],
    platform: str,
    preferred: tuple[LockedPackage, ...] = (),
) -> Lock:
    """Solve a release and the `added` packages, with as many of the optional ones as the channel has for it."""

    def attempt(optional: tuple[str, ...], left_out: tuple[str, ...]) -> Lock:
        specs = release_specs(replace(pins, for_projects=optional), version)
        return replace(solve(workspace, pins, (*specs, *added), platform, left_out, preferred), added=names_in(added))

    with suppress(UnsolvableError):
        return attempt(pins.for_projects, ())
    left_out: tuple[str, ...] = ()
    try:
        lock = attempt((), left_out)
    except UnsolvableError:
        if not (left_out := left_out_of(pins, version)):
            raise
        lock = attempt((), left_out)
    for optional in _ever_shorter(pins.for_projects):
        with suppress(UnsolvableError):
            lock = attempt(optional, left_out)
            break
    lacking = [spec for spec in project_specs(pins, version) if spec not in lock.specs]
    console.warn(f"this channel has no {', '.join(names_in((*left_out, *lacking)))} to go with LLVM {version}")
    return lock


def solve_on_top(
    workspace: Workspace,
    pins: CondaPins,
    base: Lock,
    added: tuple[str, ...],
    preferred: tuple[LockedPackage, ...] = (),
) -> Lock:
    """Return `base` with more packages, and with each of its own as it is."""
    exact = ("{} =={} {}".format(*package.name_version_build) for package in base.packages)
    lock = _ask_solver(workspace, pins, Wanted((*exact, *added), base.platform, preferred=preferred))
    return replace(lock, specs=(*base.specs, *added), added=names_in(added))


def _ask_solver(workspace: Workspace, pins: CondaPins, wanted: Wanted, left_out: tuple[str, ...] = ()) -> Lock:
    from toyforge.toolchain import conda

    mirror, cache = workspace.settings.conda_mirror, writable_cache(workspace.cache)
    return conda.solve(replace(pins, left_out=left_out), wanted, mirror, cache)


def _ever_shorter(specs: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (specs[:count] for count in range(len(specs), 0, -1))
