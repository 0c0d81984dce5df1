"""Times commands side by side, and has the steps that every benchmark of a build takes."""

import itertools
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import BuildError
from toyforge.base.locations import PACKAGE
from toyforge.process.command import Command, command
from toyforge.process.host import Host
from toyforge.project.model import Project

# The kernel keeps one peak for all of a process's children, so each measured run needs a parent of its own.
_PRINT_PEAK_KIB = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_SHORT_SECONDS = 0.02
# One count serves all files, since two of them may be linked into one program.
_edit_numbers = itertools.count()

NEW_VARIABLE = "int benchEdit{0};"
"""A line for `appending` that really changes what a C++ source compiles to."""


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


def execute(work: Command) -> str:
    if (finished := Host().capture(work)).status:
        raise BuildError(f"`{work}` failed", details=finished.stderr[-3000:])
    return finished.stdout


def collect(measurements: Iterable[Measurement]) -> list[Measurement]:
    """Show each measurement as it comes, since all of them take many minutes."""
    collected = []
    for measurement in measurements:
        console.say(str(measurement))
        collected.append(measurement)
    return collected


def toyforge_build(
    copy: Project, toolchain: Path, cache: Path, ccache: bool, *options: str, task: str = "build"
) -> Command:
    """Return the command that builds a scratch copy of a project on the host, with a cache of its own."""
    variables = {
        "PYTHONPATH": str(PACKAGE.parent),
        "TOYFORGE_HOME": str(cache),
        "TOYFORGE_CCACHE": str(ccache),
        "TOYFORGE_PRECOMPILE": str(copy.workspace.settings.precompile),
        "TOYFORGE_CONTAINER": "false",
    }
    arguments = [task, "--toolchain", str(toolchain), "--jobs", str(copy.jobs), *options]
    return command(sys.executable, "-Pm", "toyforge", *arguments, cwd=copy.workspace.root, env=variables)


def appending(path: Path, line: str) -> Callable[[], None]:
    """Return a step that appends `line` to a file, with a new number in place of {0} each time."""

    def append() -> None:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{line.replace('{0}', str(next(_edit_numbers)))}\n")

    return append


def removing(*folders: Path) -> Callable[[], None]:
    """Return a step that removes these folders, if they are there."""

    def remove() -> None:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)

    return remove
