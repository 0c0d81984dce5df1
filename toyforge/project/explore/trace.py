"""Collects what each stage makes of a program, up to its output or its first error."""

import difflib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toyforge.base.errors import UsageError
from toyforge.execution.command import Finished
from toyforge.project.driver import compiler_argv
from toyforge.project.explore import dumps
from toyforge.project.explore.dumps import Line, Listing
from toyforge.toolchain.environment import BuildEnvironment

# Every pass prints the whole program, so the work grows with the square of its size.
_MAX_SOURCE_BYTES = 100_000
_MAX_IR_LINES = 2000
_MAX_OUTPUT_ELEMENTS = 100_000
_WITH_LOCATIONS = ("-mlir-print-debuginfo", "-mlir-print-local-scope")
_EACH_PASS = ("-mlir-print-ir-after-all", "-mlir-print-ir-module-scope")

Mark = Literal[" ", "+", "-"]


@dataclass(frozen=True)
class Step:
    title: str
    listing: Listing
    before: Listing | None = None
    """For a pass: the IR that it was given."""

    @property
    def is_idle(self) -> bool:
        return self.before is not None and [line.text for line in self.before] == [line.text for line in self.listing]

    def marked(self) -> Iterator[tuple[Mark, Line]]:
        """Yield a diff that takes no notice of values being renumbered."""
        before = self.listing if self.before is None else self.before
        old, new = ([re.sub(r"[%^]\w+", "%", line.text) for line in each] for each in (before, self.listing))
        for change, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if change == "equal":
                yield from ((" ", line) for line in self.listing[start:end])
            else:
                yield from (("-", line) for line in before[old_start:old_end])
                yield from (("+", line) for line in self.listing[start:end])


@dataclass(frozen=True)
class PassTrace:
    name: str
    source: Listing
    steps: tuple[Step, ...]
    error: str
    """Empty if the program got all the way."""


class _Stopped(Exception):
    """The compiler refused the program."""


def require_small(file: Path) -> None:
    if file.stat().st_size > _MAX_SOURCE_BYTES:
        raise _too_large(f"{_MAX_SOURCE_BYTES} bytes of source")


def trace_driver(
    environment: BuildEnvironment, driver: Path, file: Path, stages: list[str], flags: list[str], first_title: str
) -> PassTrace:
    """Follow `file` through a driver that has these `-emit` stages."""
    return _collect(file, _steps(_Compiler(environment, driver, file), stages, flags, first_title))


def trace_passes(environment: BuildEnvironment, opt: Path, file: Path, passes: Sequence[str]) -> PassTrace:
    """Follow `file` through the passes that an opt tool's flags name."""

    def run(*flags: str) -> Finished:
        argv = (str(opt), *flags, *_WITH_LOCATIONS, "--mlir-disable-threading", "--", file.name)
        return environment.executor.capture(environment.command(*argv, cwd=file.parent), timeout=120)

    def steps() -> Iterator[Step]:
        listing = dumps.mlir_listing(_output_of(run()))
        if len(listing) > _MAX_IR_LINES:
            raise _too_large(f"{_MAX_IR_LINES} lines of IR")
        yield Step("IR", listing)
        yield from _pass_steps(listing, run(*passes, *_EACH_PASS).stderr)
        _output_of(run(*passes))

    return _collect(file, steps())


def _pass_steps(listing: Listing, dumps_of_passes: str) -> Iterator[Step]:
    for title, after in dumps.pass_listings(dumps_of_passes):
        yield Step(title, after, before=listing)
        listing = after


def _output_of(finished: Finished) -> str:
    if finished.status:
        raise _Stopped(finished.stderr.strip() or f"the compiler ended with status {finished.status}")
    return finished.stdout


def _collect(file: Path, coming: Iterator[Step]) -> PassTrace:
    steps: list[Step] = []
    error = ""
    try:
        for step in coming:
            steps.append(step)
    except _Stopped as stop:
        error = str(stop)
    # Only \n ends a line for the compiler.
    text = file.read_bytes().decode("utf-8-sig", errors="replace").removesuffix("\n")
    return PassTrace(file.name, tuple(Line(line.rstrip("\r")) for line in text.split("\n")), tuple(steps), error)


@dataclass(frozen=True)
class _Compiler:
    environment: BuildEnvironment
    path: Path
    file: Path

    def run(self, stage: str, *flags: str) -> Finished:
        argv = compiler_argv(self.path, [f"-emit={stage}", *flags], self.file.name)
        return self.environment.executor.capture(self.environment.command(*argv, cwd=self.file.parent), timeout=120)

    def output(self, stage: str, *flags: str) -> str:
        return _output_of(self.run(stage, *flags))


def _steps(compiler: _Compiler, stages: list[str], flags: list[str], first_title: str) -> Iterator[Step]:
    if "ast" in stages and compiler.file.suffix not in (".mlir", ".mlirbc"):
        yield Step("AST", dumps.ast_listing(compiler.output("ast")))
    if "mlir" not in stages:
        return
    listing = dumps.mlir_listing(compiler.output("mlir", *_WITH_LOCATIONS))
    yield Step(first_title, listing)

    inlined = compiler.run("mlir", "-opt").stdout
    if max(len(listing), inlined.count("\n")) > _MAX_IR_LINES:
        raise _too_large(f"{_MAX_IR_LINES} lines of IR")
    last = "mlir-llvm" if "mlir-llvm" in stages else [stage for stage in stages if stage.startswith("mlir")][-1]
    yield from _pass_steps(listing, compiler.run(last, *flags, *_WITH_LOCATIONS, *_EACH_PASS).stderr)
    compiler.output(last, *flags)

    if "jit" in stages:
        yield Step("LLVM IR", dumps.llvm_listing(compiler.output("llvm", "-g", *flags)))
        printed = re.findall(r"\w\.print .*<([\dx]*)f64>", inlined)
        if sum(math.prod(map(int, re.findall(r"\d+", shape))) for shape in printed) > _MAX_OUTPUT_ELEMENTS:
            raise _too_large(f"{_MAX_OUTPUT_ELEMENTS} printed numbers")
        yield Step("Output", dumps.plain(compiler.output("jit", *flags)))


def _too_large(limit: str) -> UsageError:
    return UsageError(f"explore shows programs of up to {limit}", "Use a smaller one, or `toyforge run --emit KIND`.")
