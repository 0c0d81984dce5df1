"""Times our build and compilers beside a baseline. docs/performance.md describes the method."""

import itertools
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import BuildError, UsageError
from toyforge.base.workspace import Workspace
from toyforge.execution.command import Command, command
from toyforge.execution.host import Host
from toyforge.toolchain import select
from toyforge.workflows import bench_programs
from toyforge.workflows.scratch import copy_project, scratch_folder

PARTS = ("build", "run", "scale")
_QUICK_RUNS_PER_RUN = 7

# For each edit: our file, the baseline's, and a line that really changes what is compiled.
_EDITS = {
    "the driver": ("tools/toyc.cpp", "toyc.cpp", "int benchEdit{};"),
    "one pass": ("lib/Transforms/ShapeInference.cpp", "mlir/ShapeInferencePass.cpp", "int benchEdit{};"),
    "an op definition": ("include/toy/Dialect/Ops.td", "include/toy/Ops.td", 'def Bench{0}Op : Toy_Op<"bench{0}">;'),
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The median."""
    runs: int

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s (n={self.runs})"


@dataclass(frozen=True)
class Measurement:
    work: str
    ours: Timing
    baseline: Timing | None


class Bench:
    def __init__(self, workspace: Workspace, scratch: Path, baseline: Path | None, runs: int, budget: float) -> None:
        self._prefix = select.ensure(workspace).prefix
        self._copy = copy_project(workspace, scratch / "ours").root
        self._scratch, self._theirs = scratch, scratch / "baseline"
        self._baseline, self._runs, self._budget = baseline, runs, budget
        self._edit_numbers = itertools.count()

    def builds(self) -> Iterator[Measurement]:
        for label, chapter in (("chapter 6", 6), ("seven chapters", None)):
            ours = self._time(self._our_build(chapter), self._clean_ours)
            cold = self._time_baseline(chapter, lambda: shutil.rmtree(self._theirs, ignore_errors=True))
            yield Measurement(f"cold build, {label}", ours, cold)

        python = command(sys.executable, "-c", "import invoke")
        yield Measurement("no-op build, beside `import invoke`", *self._time_quick(self._our_build(None), python))

        for label, (ours_file, their_file, line) in _EDITS.items():
            ours = self._time(self._our_build(7), self._editor(self._copy / "toy" / ours_file, line))
            theirs = self._time_baseline(7, self._editor(self._theirs / "src/toy/Ch7" / their_file, line))
            yield Measurement(f"edit {label}, rebuild chapter 7", ours, theirs)

        cached = self._our_build(None, ccache=True)
        self._clean_ours()
        _execute(cached)
        yield Measurement("clean, then build with a warm ccache", self._time(cached, self._clean_ours), cold)

    def runs(self) -> Iterator[Measurement]:
        _execute(self._our_build(7))
        if self._baseline:
            _execute(command(self._baseline, self._prefix, self._theirs, "toyc-ch7"))
        small = (self._copy / "examples/transpose.toy").read_text(encoding="utf-8")
        # With -opt, the baseline needs minutes for the literal.
        programs: list[tuple[str, str, list[str]]] = [
            ("a small example", small, []),
            ("a small example", small, ["-opt"]),
            ("a 100x100 literal", bench_programs.literal(100), []),
            ("a chain of 300 operations", bench_programs.chain(300), []),
            ("a chain of 300 operations", bench_programs.chain(300), ["-opt"]),
        ]
        for label, text, flags in programs:
            ours = self._jit(self._copy / "build/chapter7/toyc-ch7", text, flags)
            theirs = self._jit(self._theirs / "bin/toyc-ch7", text, flags) if self._baseline else None
            yield Measurement(" ".join(["-emit=jit", *flags, "on", label]), *self._time_quick(ours, theirs))

    def scaling(self) -> Iterator[Measurement]:
        """Here the baseline is our own compiler, on ten times the input."""
        _execute(self._our_build(7))
        compiler = self._copy / "build/chapter7/toyc-ch7"
        for (label, (make, size)), flags in itertools.product(bench_programs.SCALABLE.items(), ([], ["-opt"])):
            small, large = (self._time(self._jit(compiler, make(each), flags)) for each in (size, size * 10))
            yield Measurement(" ".join([label.format(size), *flags]) + ", beside 10x as many", small, large)

    def _our_build(self, chapter: int | None, ccache: bool = False) -> Command:
        settings = {"TOYFORGE_HOME": str(self._scratch / "cache"), "TOYFORGE_CCACHE": str(ccache)}
        options = ["--toolchain", str(self._prefix), *(["--chapter", str(chapter)] if chapter else [])]
        return command(sys.executable, "-m", "toyforge", "build", *options, cwd=self._copy, env=settings)

    def _clean_ours(self) -> None:
        shutil.rmtree(self._copy / "build", ignore_errors=True)

    def _editor(self, path: Path, line: str) -> Callable[[], None]:
        def edit() -> None:
            with path.open("a", encoding="utf-8") as file:
                file.write(line.format(next(self._edit_numbers)) + "\n")

        return edit

    def _jit(self, compiler: Path, text: str, flags: Sequence[str]) -> Command:
        (self._scratch / "program.toy").write_text(text, encoding="utf-8")
        return command(compiler, "-emit=jit", *flags, self._scratch / "program.toy")

    def _time_baseline(self, chapter: int | None, prepare: Callable[[], None]) -> Timing | None:
        targets = [f"toyc-ch{chapter}"] if chapter else []
        if not self._baseline:
            return None
        return self._time(command(self._baseline, self._prefix, self._theirs, *targets), prepare)

    def _time_quick(self, ours: Command, theirs: Command | None) -> tuple[Timing, Timing | None]:
        runs = self._runs * _QUICK_RUNS_PER_RUN
        return self._time(ours, runs=runs), self._time(theirs, runs=runs) if theirs else None

    def _time(self, work: Command, prepare: Callable[[], None] = lambda: None, runs: int = 0) -> Timing:
        times: list[float] = []
        while not times or (len(times) < (runs or self._runs) and sum(times) < self._budget):
            prepare()
            started = time.perf_counter()
            _execute(work)
            times.append(time.perf_counter() - started)
        return Timing(statistics.median(times), len(times))


def measure(
    workspace: Workspace, baseline: Path | None, parts: Sequence[str], runs: int, budget: int
) -> list[Measurement]:
    if baseline and not shutil.which(baseline):
        raise UsageError(f"the baseline {baseline} is not a program", "docs/performance.md says what it must do.")
    console.say(f"Using {select.ensure(workspace)}")
    measurements = []
    with scratch_folder(workspace) as scratch:
        bench = Bench(workspace, scratch, baseline, runs, budget)
        steps = dict(zip(PARTS, (bench.builds, bench.runs, bench.scaling), strict=True))
        for measurement in itertools.chain.from_iterable(steps[part]() for part in parts):
            console.say(f"{measurement.work}: {measurement.ours}, beside {measurement.baseline or 'nothing'}")
            measurements.append(measurement)
    return measurements


def _execute(work: Command) -> None:
    if (finished := Host().capture(work)).status:
        raise BuildError(f"`{work}` failed", details=finished.stderr[-3000:])
