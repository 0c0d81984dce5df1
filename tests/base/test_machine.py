"""The cgroup files are made up here: a test cannot choose which version the kernel runs."""

import pytest

from toyforge.base import machine

LAYOUTS = {
    "version 2": {
        "proc/self/cgroup": "0::/outer/inner",
        "sys/fs/cgroup/outer/inner/cpu.max": "max 100000",
        "sys/fs/cgroup/outer/inner/memory.max": "max",
        "sys/fs/cgroup/outer/cpu.max": "50000 100000",
        "sys/fs/cgroup/outer/memory.max": "300000000",
    },
    "version 1, inside a container": {
        "proc/self/cgroup": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "100000",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": "300000000",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cgroup_limits_count(tmp_path, layout):
    for name, text in LAYOUTS[layout].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert (machine.cores(tmp_path), machine.memory(tmp_path)) == (1, 300_000_000)


def test_jobs_are_bounded_by_cores_and_memory():
    assert machine.jobs_for(1) == machine.cores()
    assert machine.jobs_for(machine.memory() * 2) == 1
