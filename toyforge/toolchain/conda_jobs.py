"""What toyforge asks of the conda worker, and what the worker answers, as JSON."""

import msgspec

from toyforge.toolchain.lockfile import Lock, LockedPackage
from toyforge.toolchain.pins import CondaPins

# Not an argument, which every user of the machine can read: the mirror's address may hold a token.
JOB_VARIABLE = "TOY_CONDA_JOB"


class Wanted(msgspec.Struct, frozen=True):
    specs: tuple[str, ...]
    platform: str
    constraints: tuple[str, ...] = ()
    """Limits on packages that the solution need not have."""
    preferred: tuple[LockedPackage, ...] = ()
    """Each of these is taken instead of a newer one, if it is needed and still fits."""


class Solve(msgspec.Struct, tag=True):
    pins: CondaPins
    wanted: Wanted
    mirror: str | None
    fresh_since: float
    """An index that was downloaded after this time is used again."""


class Install(msgspec.Struct, tag=True):
    lock: Lock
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
    lock: Lock


Job = Solve | Install
Event = Progress | Failed | Done
