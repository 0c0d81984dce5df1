"""This machine: its system and processor, and the cores and memory that this process may really use."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_ROOT = Path("/")


@dataclass(frozen=True)
class Platform:
    system: str
    machine: str
    """As `uname -m` prints it."""

    @property
    def conda_name(self) -> str:
        return f"{self.system}-{'64' if self.machine == 'x86_64' else self.machine}"

    @property
    def conda_triple(self) -> str:
        """What the names of conda's binutils, and of its sysroot's folder, start with."""
        return f"{self._processor}-conda-linux-gnu"

    @property
    def system_include_folders(self) -> tuple[str, ...]:
        return ("/usr/local/include", f"/usr/include/{self._processor}-linux-gnu", "/usr/include")

    @property
    def system_library_folders(self) -> tuple[str, ...]:
        return ("/usr/local/lib", f"/usr/lib/{self._processor}-linux-gnu", "/usr/lib64", "/usr/lib")

    @property
    def _processor(self) -> str:
        """As a target triple spells it."""
        return self.machine.replace("ppc", "powerpc")


HOST = Platform(os.uname().sysname.lower(), os.uname().machine)
LOCKABLE = tuple(Platform("linux", machine) for machine in ("x86_64", "aarch64", "ppc64le"))


def cores(root: Path = _ROOT) -> int:
    quotas = [text.split() for text in _cgroup_values(root, "", "cpu.max")]
    periods = _cgroup_values(root, "cpu", "cpu.cfs_period_us")
    quotas += map(list, zip(_cgroup_values(root, "cpu", "cpu.cfs_quota_us"), periods, strict=False))
    limits = [math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdigit()]
    return min([len(os.sched_getaffinity(0)), *limits])


def memory(root: Path = _ROOT) -> int:
    """Return bytes."""
    limits = [*_cgroup_values(root, "", "memory.max"), *_cgroup_values(root, "memory", "memory.limit_in_bytes")]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(limit) for limit in limits if limit.isdigit())])


def jobs_for(memory_per_job: int) -> int:
    return max(1, min(cores(), memory() // memory_per_job))


def _cgroup_values(root: Path, controller: str, file_name: str) -> Iterator[str]:
    """Yield a setting of our cgroup and of each one above it. Version 2 has the controller ""."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                if os.access(file := root / "sys/fs/cgroup" / controller / level / file_name, os.R_OK):
                    yield file.read_text().strip()
