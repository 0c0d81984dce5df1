"""What a source build needs of the machine, checked before it starts."""

import shutil

from toyforge.base import console, machine
from toyforge.base.errors import ToolchainError
from toyforge.base.files import require_space
from toyforge.toolchain.source.plan import SourcePlan

MEMORY_PER_COMPILE = 2_000_000_000
MEMORY_PER_LINK = 4_000_000_000
_DISK = 6_000_000_000
_DISK_FULL = 15_000_000_000
# docs/toolchains.md says how these were measured.
_CPU_HOURS = 2.0
_CPU_HOURS_FULL = 3.7


def cost_of(plan: SourcePlan) -> str:
    """Say what the build takes from nothing. The number of targets changes it, so for a part of LLVM it is a guide."""
    hours, disk = (_CPU_HOURS_FULL, _DISK_FULL) if plan.full else (_CPU_HOURS, _DISK)
    time = console.duration(hours * 3600 / plan.compile_jobs)
    return f"roughly {hours:g} CPU hours ({time} with {plan.compile_jobs} jobs) and up to {console.size(disk)} of disk"


def check_resources(plan: SourcePlan) -> None:
    if (memory := machine.memory()) < MEMORY_PER_COMPILE:
        raise ToolchainError(
            f"LLVM's largest files need {console.size(MEMORY_PER_COMPILE)} of memory to compile, "
            f"and this machine allows {console.size(memory)}",
            "Build elsewhere and use `toolchain-export` and `toolchain-import`, or use the prebuilt toolchain.",
        )
    if plan.patches and not shutil.which("git"):
        raise ToolchainError("applying patches needs git, which is not on PATH")
    spent = sum(path.lstat().st_size for path in plan.work.rglob("*"))
    require_space(plan.work, (_DISK_FULL if plan.full else _DISK) - spent, "building LLVM")
