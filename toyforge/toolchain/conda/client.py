"""Has a child process, the worker, solve and install conda packages.

Rattler's threads outlive a call that fails or is interrupted: they go on writing, and abort the process if they
call into Python while it shuts down. Only the end of their process stops them.
"""

import os
import sys
import time
from pathlib import Path

import msgspec

from toyforge.base import console, errors
from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import locked
from toyforge.base.files import nearest_existing, require_space
from toyforge.base.locations import writable_cache
from toyforge.process.command import command
from toyforge.process.host import Host
from toyforge.toolchain.catalog import CondaDefaults
from toyforge.toolchain.conda.offers import Offer
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet, names_in
from toyforge.toolchain.site import Site

# Not an argument, which every user of the machine can read: the mirror's address may hold a token.
JOB_VARIABLE = "TOY_CONDA_JOB"

# A checkout is not on a new interpreter's path, so the child takes ours.
_WORKER = "import sys; sys.path[:] = sys.argv[3:]; from toyforge.toolchain.conda.worker import main; main()"
_STARTED = time.time()


class Wanted(msgspec.Struct, frozen=True):
    specs: tuple[str, ...]
    platform: str
    constraints: tuple[str, ...] = ()
    """Limits on packages that the solution need not have."""
    preferred: tuple[LockedPackage, ...] = ()
    """Each of these is taken instead of a newer one, if it is needed and still fits."""
    left_out: tuple[str, ...] = ()
    """Dependencies, as `name version build`, that the solver takes to be there already."""


class Solve(msgspec.Struct, tag=True):
    defaults: CondaDefaults
    wanted: Wanted
    mirror: str | None
    fresh_since: float
    """An index that was downloaded after this time is used again."""


class ListOffers(msgspec.Struct, tag=True):
    defaults: CondaDefaults
    platform: str
    major: int | None
    mirror: str | None
    fresh_since: float


class Install(msgspec.Struct, tag=True):
    packages: PackageSet
    mirror: str | None
    left_out: tuple[str, ...]
    """The names of the dependencies that a lock may lack."""


class Progress(msgspec.Struct, tag=True):
    done: int
    total: int
    note: str


class Failed(msgspec.Struct, tag=True):
    kind: str
    """The name of a class in base.errors."""
    cause: str
    remedy: str
    details: str


class Done(msgspec.Struct, tag=True):
    packages: PackageSet | None = None
    offers: tuple[Offer, ...] = ()


Job = Solve | ListOffers | Install
Event = Progress | Failed | Done


def solve(site: Site, wanted: Wanted) -> PackageSet:
    """Return the newest packages that are `wanted`. One run reads each index once."""
    packages = _run_on_index(site, Solve(site.catalog.conda, wanted, site.conda_mirror, _STARTED)).packages
    assert packages
    return packages


def survey(site: Site, platform: str, major: int | None = None) -> tuple[Offer, ...]:
    """Return the releases of one major, the best first. Without one, return the best of each major, oldest first."""
    return _run_on_index(site, ListOffers(site.catalog.conda, platform, major, site.conda_mirror, _STARTED)).offers


def install(site: Site, packages: PackageSet, folder: Path, scratch: Path) -> None:
    """Install into `folder`, keeping downloads in `scratch`. The result is the same at any path, and can be moved."""
    job = Install(packages, site.conda_mirror, names_in(site.catalog.conda.left_out))
    with locked(scratch, "downloading these packages"):
        _run(job, "Installing packages", folder, scratch)


def require_room(packages: PackageSet, folder: Path, scratch: Path, purpose: str) -> None:
    """`scratch` takes the archives and their contents. On the same disk, `folder` has only links to those."""
    kept = {status.st_ino: status.st_size for status in map(Path.lstat, scratch.rglob("*"))}
    require_space(scratch, packages.space_to_install - sum(kept.values()), purpose)
    if folder.stat().st_dev != nearest_existing(scratch).stat().st_dev:
        require_space(folder, packages.installed_size, purpose)


def _run_on_index(site: Site, job: Solve | ListOffers) -> Done:
    indexes = writable_cache(site.cache) / "toyforge-repodata"
    with locked(indexes, "reading the index"):
        return _run(job, "Reading the index", indexes, indexes)


def _run(job: Job, title: str, folder: Path, scratch: Path) -> Done:
    """Run the worker to its end, and return what it reports."""
    variables = {JOB_VARIABLE: msgspec.json.encode(job).decode()}
    worker = command(sys.executable, "-c", _WORKER, folder.absolute(), scratch.absolute(), *sys.path, env=variables)
    outcomes: list[Done | Failed] = []
    with console.progress(title) as meter:

        def on_line(line: str) -> None:
            try:
                event = msgspec.json.decode(line, type=Event)
            except msgspec.DecodeError:
                console.say(line)
                return
            if isinstance(event, Progress):
                meter.update(event.done, event.total, event.note)
            else:
                outcomes.append(event)

        status = Host(os.environ).stream(worker, on_line)
    match outcomes:
        case [Done() as done]:
            return done
        case [Failed(kind, cause, remedy, details)]:
            raise getattr(errors, kind)(cause, remedy, details)
    raise ToolchainError(
        f"the process that handles conda packages ended early, with status {status}",
        "If it was killed, as the kernel does when it runs out of memory, run this again; downloads are kept.",
    )
