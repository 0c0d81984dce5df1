"""Times our build and compilers beside a baseline. docs/performance.md describes the method."""

import itertools
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.development import bench_native, bench_programs
from toyforge.process.command import Command, command
from toyforge.project.reproduce import scratch_folder, unshared_copy
from toyforge.project.timing import Measurement, Timing, Work, execute, time_in_turn, with_peak_memory
from toyforge.project.toolchains import ensure_toolchain, host_environment
from toyforge.tutorial.compiling import Request, compile_program
from toyforge.tutorial.project import Toy

PARTS = ("build", "run", "scale", "native")
_QUICK_RUNS_PER_RUN = 7

_VARIABLE = "int benchEdit{0};"
_OPERATION = 'def Bench{0}Op : Toy_Op<"bench{0}">;'
# For each edit: the baseline's file, a line that really changes what is compiled, and the file or files of ours.
_EDITS = (
    ("toyc.cpp", _VARIABLE, {"the driver": "tools/toyc.cpp"}),
    ("mlir/ShapeInferencePass.cpp", _VARIABLE, {"one pass": "lib/Transforms/ShapeInference.cpp"}),
    ("include/toy/Ops.td", _OPERATION, {"Ops.td": "include/toy/Dialect/Ops.td"}),
)


class Bench:
    def __init__(self, toy: Toy, scratch: Path, baseline: Path | None, runs: int, budget: float) -> None:
        self._toy = toy
        self._prefix = ensure_toolchain(toy.workspace).prefix
        self._copy = unshared_copy(toy.with_settings(toolchain=str(self._prefix)), scratch / "ours")
        self._scratch, self._theirs = scratch, scratch / "baseline"
        self._baseline, self._runs, self._budget = baseline, runs, budget
        self._numbers = itertools.count()

    def builds(self) -> Iterator[Measurement]:
        for label, chapter in (("chapter 6", 6), ("seven chapters", None)):
            theirs = self._their_build(chapter, lambda: shutil.rmtree(self._theirs, ignore_errors=True))
            (cold,) = self._compare({f"cold build, {label}": Work(self._our_build(chapter), self._clean)}, theirs)
            yield cold

        python = Work(command(sys.executable, "-c", "import invoke"))
        yield from self._compare(
            {"no-op build, beside `import invoke`": Work(self._our_build(None))}, python, quick=True
        )
        yield from self._edits()

        cached = Work(self._our_build(None, ccache=True), self._clean)
        self._clean()
        execute(cached.command)
        (warm,) = time_in_turn([cached], self._runs, self._budget)
        yield Measurement("clean, then build with a warm ccache", warm, cold.baseline)

    def runs(self) -> Iterator[Measurement]:
        execute(self._our_build(7))
        if their_build := self._their_build(7, lambda: None):
            execute(their_build.command)
        small = (self._copy.source / "examples/transpose.toy").read_text(encoding="utf-8")
        # With -opt, the baseline needs minutes for the literal.
        programs: list[tuple[str, str, list[str]]] = [
            ("a small example", small, []),
            ("a small example", small, ["-opt"]),
            ("a 100x100 literal", bench_programs.literal(100), []),
            ("a chain of 300 operations", bench_programs.chain(300), []),
            ("a chain of 300 operations", bench_programs.chain(300), ["-opt"]),
        ]
        for label, text, flags in programs:
            ours = {" ".join(["-emit=jit", *flags, "on", label]): self._jit(self._our_compiler, text, flags)}
            theirs = self._jit(self._theirs / "bin/toyc-ch7", text, flags) if self._baseline else None
            yield from self._compare(ours, theirs, quick=True)

    def scaling(self) -> Iterator[Measurement]:
        """Here the baseline is our own compiler, on ten times the input."""
        execute(self._our_build(7))
        for (label, (make, size)), flags in itertools.product(bench_programs.SCALABLE.items(), ([], ["-opt"])):
            works = [self._jit(self._our_compiler, make(each), flags) for each in (size, size * 10)]
            small, large = map(with_peak_memory, time_in_turn(works, self._runs, self._budget), works)
            yield Measurement(" ".join([label.format(size), *flags]) + ", beside 10x as many", small, large)

    def native(self) -> Iterator[Measurement]:
        """Here the baseline is NumPy, on one thread."""
        if not find_spec("numpy"):
            console.warn("NumPy is not installed, so the compiled libraries are not timed")
            return
        source = self._scratch / "native.toy"
        source.write_text(bench_native.SOURCE, encoding="utf-8")
        repeats = self._runs * _QUICK_RUNS_PER_RUN
        for name, size in bench_native.WORKS:
            library, shape = self._scratch / f"{name}{size}.so", f"{size}x{size}"
            compile_program(self._toy, Request(str(source), library, [f"{name}({shape},{shape})"], "native"))
            argv = (sys.executable, "-m", bench_native.__name__, library, name, str(size), str(repeats))
            times = execute(command(*argv, cwd=self._copy.workspace.root, env=bench_native.ONE_THREAD)).split()
            ours, numpy = (Timing(float(each), repeats) for each in times)
            yield Measurement(f"{name}, {shape}, beside NumPy", ours, numpy)

    def _edits(self) -> Iterator[Measurement]:
        host = host_environment(self._copy)
        cmake = host.command(
            "cmake", "--build", self._copy.tree(host), "-j", str(self._copy.jobs), "--target", "toyc-ch7"
        )
        builders = {"": self._our_build(7), " with plain CMake": cmake}
        for their_file, line, files in _EDITS:
            ours = {
                f"edit {label}, rebuild chapter 7{how}": Work(builder, self._editor(self._copy.folder / file, line))
                for label, file in files.items()
                for how, builder in builders.items()
            }
            yield from self._compare(
                ours, self._their_build(7, self._editor(self._theirs / "src/toy/Ch7" / their_file, line))
            )

    def _compare(self, ours: dict[str, Work], theirs: Work | None, quick: bool = False) -> list[Measurement]:
        runs = self._runs * (_QUICK_RUNS_PER_RUN if quick else 1)
        timings = time_in_turn([*ours.values(), *filter(None, [theirs])], runs, self._budget)
        baseline = timings.pop() if theirs else None
        return [Measurement(name, timing, baseline) for name, timing in zip(ours, timings, strict=True)]

    @property
    def _our_compiler(self) -> Path:
        return self._copy.workspace.build / "chapter7/toyc-ch7"

    def _our_build(self, chapter: int | None, ccache: bool = False) -> Command:
        settings = {"TOYFORGE_HOME": str(self._scratch / "cache"), "TOYFORGE_CCACHE": str(ccache)}
        options = ["--toolchain", str(self._prefix), *(["--chapter", str(chapter)] if chapter else [])]
        return command(sys.executable, "-m", "toyforge", "build", *options, cwd=self._copy.workspace.root, env=settings)

    def _their_build(self, chapter: int | None, prepare: Callable[[], None]) -> Work | None:
        targets = [f"toyc-ch{chapter}"] if chapter else []
        return Work(command(self._baseline, self._prefix, self._theirs, *targets), prepare) if self._baseline else None

    def _clean(self) -> None:
        shutil.rmtree(self._copy.workspace.build, ignore_errors=True)

    def _editor(self, path: Path, line: str) -> Callable[[], None]:
        def edit() -> None:
            with path.open("a", encoding="utf-8") as file:
                file.write(line.format(next(self._numbers)) + "\n")

        return edit

    def _jit(self, compiler: Path, text: str, flags: Sequence[str]) -> Work:
        program = self._scratch / f"program{next(self._numbers)}.toy"
        program.write_text(text, encoding="utf-8")
        return Work(command(compiler, "-emit=jit", *flags, program))


def measure(toy: Toy, baseline: Path | None, parts: Sequence[str], runs: int, budget: int) -> list[Measurement]:
    if baseline and not shutil.which(baseline):
        raise UsageError(f"the baseline {baseline} is not a program", "docs/performance.md says what it must do.")
    console.say(f"Using {ensure_toolchain(toy.workspace)}")
    measurements = []
    with scratch_folder(toy) as scratch:
        bench = Bench(toy, scratch, baseline, runs, budget)
        steps = dict(zip(PARTS, (bench.builds, bench.runs, bench.scaling, bench.native), strict=True))
        for measurement in itertools.chain.from_iterable(steps[part]() for part in parts):
            console.say(str(measurement))
            measurements.append(measurement)
    return measurements
