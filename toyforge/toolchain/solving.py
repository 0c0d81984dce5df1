"""What the conda solver is asked for, and what is tried when a channel cannot give all of it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import UnsolvableError
from toyforge.base.workspace import Workspace, writable_cache
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.pins import CondaPins


def tool_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    return (f"clangxx=={version}", f"lld=={version}", *pins.build_tools)


def project_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    """Return the packages that projects use and Toy does not need."""
    return tuple(spec.replace("{version}", version) for spec in pins.for_projects)


def release_specs(pins: CondaPins, version: str) -> tuple[str, ...]:
    return (f"mlir=={version}", f"llvmdev=={version}", *tool_specs(pins, version), *project_specs(pins, version))


def left_out_of(pins: CondaPins, version: str) -> tuple[str, ...]:
    return tuple(each for each in pins.left_out if each.split()[1] == version)


def solve(
    workspace: Workspace, pins: CondaPins, specs: tuple[str, ...], platform: str, left_out: tuple[str, ...] = ()
) -> Lock:
    from toyforge.toolchain import conda

    mirror, cache = workspace.settings.conda_mirror, writable_cache(workspace.cache)
    return conda.solve(replace(pins, left_out=left_out), specs, platform, mirror, cache)


def solve_release(workspace: Workspace, pins: CondaPins, version: str, added: tuple[str, ...], platform: str) -> Lock:
    """Solve a release and the `added` packages, with as many of the optional ones as the channel has for it."""

    def attempt(optional: tuple[str, ...], left_out: tuple[str, ...]) -> Lock:
        specs = release_specs(replace(pins, for_projects=optional), version) + _library_of_its_time(version, platform)
        return replace(solve(workspace, pins, (*specs, *added), platform, left_out), added=_names(added))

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
    console.warn(f"this channel has no {', '.join(_names((*left_out, *lacking)))} to go with LLVM {version}")
    return lock


def solve_on_top(workspace: Workspace, pins: CondaPins, base: Lock, added: tuple[str, ...]) -> Lock:
    """Return `base` with more packages, and with each of its own as it is."""
    exact = ("{} =={} {}".format(*package.name_version_build) for package in base.packages)
    lock = solve(workspace, pins, (*exact, *added), base.platform)
    return replace(lock, specs=(*base.specs, *added), added=_names(added))


def _library_of_its_time(version: str, platform: str) -> tuple[str, ...]:
    """The solver would take the newest C++ library, which clang 17 cannot compile and clang 19 can."""
    is_old = int(version.partition(".")[0]) < 19
    return tuple(f"{name}-devel_{platform}=13" for name in ("libgcc", "libstdcxx") if is_old)


def _ever_shorter(specs: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (specs[:count] for count in range(len(specs), 0, -1))


def _names(specs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({re.split("[ =<>!~]", spec)[0].lower() for spec in specs}))
