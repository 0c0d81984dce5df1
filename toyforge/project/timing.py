"""Times commands side by side."""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from toyforge.base import console
from toyforge.base.errors import BuildError
from toyforge.process.command import Command
from toyforge.process.host import Host

# The kernel keeps one peak for all of a process's children, so each measured run needs a parent of its own.
_PRINT_PEAK_KIB = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_SHORT_SECONDS = 0.02


@dataclass(frozen=True)
class Work:
    command: Command
    prepare: Callable[[], None] = lambda: None
    """Runs before each repeat, and is not timed."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The median."""
    runs: int
    peak_bytes: int | None = None

    def __str__(self) -> str:
        memory = f", {console.size(self.peak_bytes)}" if self.peak_bytes else ""
        digits = 5 if self.seconds < _SHORT_SECONDS else 3
        return f"{self.seconds:.{digits}f} s (n={self.runs}){memory}"


@dataclass(frozen=True)
class Measurement:
    work: str
    ours: Timing
    baseline: Timing | None

    def __str__(self) -> str:
        return f"{self.work}: {self.ours}, beside {self.baseline or 'nothing'}"


def time_in_turn(
    works: Sequence[Work], runs: int, budget: float, clock: Callable[[], float] = time.perf_counter
) -> list[Timing]:
    """Time each work `runs` times, or for `budget` seconds. Turns make a machine whose speed drifts treat all alike."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(runs):
        for work, times in zip(works, samples, strict=True):
            if not times or sum(times) < budget:
                work.prepare()
                started = clock()
                execute(work.command)
                times.append(clock() - started)
    return [Timing(statistics.median(times), len(times)) for times in samples]


def with_peak_memory(timing: Timing, work: Work) -> Timing:
    watched = replace(work.command, argv=(sys.executable, "-Sc", _PRINT_PEAK_KIB, *work.command.argv))
    return replace(timing, peak_bytes=int(execute(watched)) * 1024)


def execute(command: Command) -> str:
    if (finished := Host().capture(command)).status:
        raise BuildError(f"`{command}` failed", details=finished.stderr[-3000:])
    return finished.stdout
