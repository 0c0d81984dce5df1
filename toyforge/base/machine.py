"""The cores and memory that this process may really use, cgroup limits included."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path("/")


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
