"""Times Toy's builds and its compilers beside a baseline. docs/performance.md describes the method."""

import itertools
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.locations import PACKAGE
from toyforge.development import bench_native, bench_programs
from toyforge.process.command import Command, command
from toyforge.project.environment import open_environment
from toyforge.project.reproduce import scratch_folder, unshared_copy
from toyforge.project.timing import (
    NEW_VARIABLE,
    Measurement,
    Timing,
    Work,
    appending,
    collect,
    execute,
    removing,
    time_in_turn,
    toyforge_build,
    with_peak_memory,
)
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.compiling import Request, compile_program
from toyforge.tutorial.project import Toy
from toyforge.tutorial.targets import compiler_target

PARTS = ("build", "run", "scale", "native")

_LAST_CHAPTER = 7
"""The last one that the baseline has too."""
_QUICK_RUNS_PER_RUN = 7


@dataclass(frozen=True)
class _Edit:
    label: str
    our_file: str
    their_file: str
    line: str


_EDITS = (
    _Edit("the driver", "tools/toyc.cpp", "toyc.cpp", NEW_VARIABLE),
    _Edit("one pass", "lib/Transforms/ShapeInference.cpp", "mlir/ShapeInferencePass.cpp", NEW_VARIABLE),
    _Edit("Ops.td", "include/toy/Dialect/Ops.td", "include/toy/Ops.td", 'def Bench{0}Op : Toy_Op<"bench{0}">;'),
)


def measure(toy: Toy, baseline: Path | None, parts: Sequence[str], runs: int, budget: int) -> list[Measurement]:
    """Time each work of these parts `runs` times, or until it has taken `budget` seconds."""
    if baseline and not shutil.which(baseline):
        raise UsageError(f"the baseline {baseline} is not a program", "docs/performance.md says what it must do.")
    toy = replace(toy, chapter=_LAST_CHAPTER).with_settings(container=False)
    with open_environment(toy) as environment, scratch_folder(toy) as scratch:
        console.say(f"Using {environment.toolchain}")
        bench = _Bench(toy, environment, scratch, baseline, runs, budget)
        steps = dict(zip(PARTS, (bench.builds, bench.programs, bench.scaling, bench.libraries), strict=True))
        return collect(itertools.chain.from_iterable(steps[part]() for part in parts))


@dataclass(frozen=True)
class _Bench:
    toy: Toy
    environment: BuildEnvironment
    scratch: Path
    baseline: Path | None
    """The program that builds LLVM's Toy."""
    runs: int
    budget: float

    def builds(self) -> Iterator[Measurement]:
        """Ours are those of a copy, which shares no compile with any other."""
        prefix = self.environment.toolchain.prefix
        copy = unshared_copy(self.toy.with_settings(toolchain=str(prefix)), self.scratch / "ours")
        clean_ours, clean_theirs = removing(copy.workspace.build), removing(self._their_folder)

        def our_build(chapter: int | None, ccache: bool = False) -> Command:
            options = ["--chapter", str(chapter)] if chapter else []
            return toyforge_build(copy, prefix, self.scratch / "cache", ccache, *options)

        for label, chapter in (("chapter 6", 6), ("seven chapters", None)):
            ours = {f"cold build, {label}": Work(our_build(chapter), clean_ours)}
            (cold,) = self._compare(ours, self._their_build(chapter, clean_theirs), self.runs)
            yield cold

        start_up = Work(command(sys.executable, "-c", "import invoke"))
        no_op = {"no-op build, beside `import invoke`": Work(our_build(None))}
        yield from self._compare(no_op, start_up, self._quick_runs)
        yield from self._edits(copy, our_build(_LAST_CHAPTER))

        cached = Work(our_build(None, ccache=True), clean_ours)
        clean_ours()
        execute(cached.command)
        (warm,) = time_in_turn([cached], self.runs, self.budget)
        yield Measurement("clean, then build with a warm ccache", warm, cold.baseline)

    def programs(self) -> Iterator[Measurement]:
        our_compiler = self.toy.build_driver(self.environment).path
        their_compiler = self._their_folder / "bin" / compiler_target(_LAST_CHAPTER)
        if their_build := self._their_build(_LAST_CHAPTER):
            execute(their_build.command)
        example = self.toy.source / "examples/transpose.toy"
        literal = self._write("literal.toy", bench_programs.literal(100))
        chain = self._write("chain.toy", bench_programs.chain(300))
        # With -opt, the baseline needs minutes for the literal.
        for label, file, flags in (
            ("a small example", example, ()),
            ("a small example", example, ("-opt",)),
            ("a 100x100 literal", literal, ()),
            ("a chain of 300 operations", chain, ()),
            ("a chain of 300 operations", chain, ("-opt",)),
        ):
            ours = {" ".join(["-emit=jit", *flags, "on", label]): _jit(our_compiler, file, flags)}
            theirs = _jit(their_compiler, file, flags) if self.baseline else None
            yield from self._compare(ours, theirs, self._quick_runs)

    def scaling(self) -> Iterator[Measurement]:
        """Here the baseline is our own compiler, on ten times the input."""
        compiler = self.toy.build_driver(self.environment).path
        for label, (make, size) in bench_programs.SCALABLE.items():
            files = self._write("small.toy", make(size)), self._write("large.toy", make(size * 10))
            for flags in ((), ("-opt",)):
                works = [_jit(compiler, file, flags) for file in files]
                small, large = map(with_peak_memory, time_in_turn(works, self.runs, self.budget), works)
                yield Measurement(" ".join([label.format(size), *flags]) + ", beside 10x as many", small, large)

    def libraries(self) -> Iterator[Measurement]:
        """Here the baseline is NumPy, on one thread."""
        if not find_spec("numpy"):
            console.warn("NumPy is not installed, so the compiled libraries are not timed")
            return
        source = self._write("native.toy", bench_native.SOURCE)
        cases = [(name, size, 1) for name, size in bench_native.FUNCTIONS_AND_SIZES]
        for name, size, threads in [*cases, ("product", bench_native.SIZE_ON_ALL_CORES, self.toy.jobs)]:
            library, shape = self.scratch / f"{name}{size}.so", f"{size}x{size}"
            exports, flags = [f"{name}({shape},{shape})"], [f"-max-threads={threads}"]
            compile_program(self.toy, Request(str(source), library, exports, "native", more_flags=flags))
            argv = (sys.executable, "-m", bench_native.__name__, library, name, str(size), str(self._quick_runs))
            times = execute(command(*argv, cwd=PACKAGE.parent, env=bench_native.numpy_variables(threads))).split()
            ours, numpy = (Timing(float(each), self._quick_runs) for each in times)
            yield Measurement(f"{name}, {shape}{f', {threads} threads' * (threads > 1)}, beside NumPy", ours, numpy)

    def _edits(self, copy: Toy, our_build: Command) -> Iterator[Measurement]:
        with open_environment(copy) as host:
            options = ("-j", str(copy.jobs), "--target", compiler_target(_LAST_CHAPTER))
            plain_build = host.command("cmake", "--build", copy.tree(host), *options)
        their_sources = self._their_folder / f"src/toy/Ch{_LAST_CHAPTER}"
        for edit in _EDITS:
            label = f"edit {edit.label}, rebuild chapter {_LAST_CHAPTER}"
            change = appending(copy.folder / edit.our_file, edit.line)
            ours = {label: Work(our_build, change), f"{label} with plain CMake": Work(plain_build, change)}
            theirs = self._their_build(_LAST_CHAPTER, appending(their_sources / edit.their_file, edit.line))
            yield from self._compare(ours, theirs, self.runs)

    def _compare(self, ours: dict[str, Work], theirs: Work | None, runs: int) -> list[Measurement]:
        timings = time_in_turn([*ours.values(), *([theirs] if theirs else [])], runs, self.budget)
        baseline = timings.pop() if theirs else None
        return [Measurement(name, timing, baseline) for name, timing in zip(ours, timings, strict=True)]

    @property
    def _quick_runs(self) -> int:
        return self.runs * _QUICK_RUNS_PER_RUN

    @property
    def _their_folder(self) -> Path:
        return self.scratch / "baseline"

    def _their_build(self, chapter: int | None, prepare: Callable[[], None] = lambda: None) -> Work | None:
        if not self.baseline:
            return None
        targets = [compiler_target(chapter)] if chapter else []
        return Work(command(self.baseline, self.environment.toolchain.prefix, self._their_folder, *targets), prepare)

    def _write(self, name: str, program: str) -> Path:
        (self.scratch / name).write_text(program, encoding="utf-8")
        return self.scratch / name


def _jit(compiler: Path, file: Path, flags: Sequence[str]) -> Work:
    return Work(command(compiler, "-emit=jit", *flags, file))
