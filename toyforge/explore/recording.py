"""Runs a project's driver or opt tool on a file, and records what each stage and pass makes of it."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.explore import large_dumps
from toyforge.explore.folding import FoldedListings
from toyforge.explore.listing import Line, Listing
from toyforge.explore.location_inference import with_inferred_origins, with_label_origins
from toyforge.explore.locations import ast_listing, llvm_listing, mlir_listing
from toyforge.explore.messages import Message, read_messages
from toyforge.explore.pass_dumps import DUMP_FLAGS, PassDumps, PassRun, read_pass_dumps
from toyforge.explore.pipeline import Pipeline
from toyforge.explore.source import Source, open_source, too_large
from toyforge.explore.trace import AST, LLVM_IR, OUTPUT, PassTrace, Step
from toyforge.process.command import Finished
from toyforge.project.driver import Driver, compiler_argv, input_file
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.plugins import LLVM_HOST, advice_after_failure
from toyforge.toolchain.environment import BuildEnvironment

# Up to these, each step shows the whole module. MLIR then prints that for each function, which takes quadratic time.
_LINES_SHOWN_WHOLE = 2000
_FUNCTIONS_SHOWN_WHOLE = 50
_MAX_IR_LINES = 100_000
# A driver lowers each line to a hundred, all in one function.
_MAX_INLINED_LINES = 2000
_MAX_OUTPUT_ELEMENTS = 100_000
_SECONDS_PER_CALL = 120
_WITH_LOCATIONS = ("-mlir-print-debuginfo", "-mlir-print-local-scope")


def explore_file(project: Project, file: Path, optimize: bool, pipeline: Pipeline | None) -> PassTrace:
    """Follow the file through the driver's stages or, given a pipeline, through its passes in the opt tool."""
    with open_source(file) as source, open_environment(project, source.mounts) as environment:
        if pipeline:
            tool = _for_mlir(project.build_opt_tool(environment, file, pipeline.flags))
            recorder = _Recorder(environment, tool, source)
            with suppress(_Stopped):
                _record_pipeline(recorder, pipeline)
            return recorder.trace(pipeline.flags)

        driver = _for_mlir(project.build_driver(environment))
        if not driver.stages:
            remedy = "Name them after `--`, as in `toyforge explore FILE -- --cse`, or with --pipeline."
            raise UsageError(f"{driver.path.name} runs no passes of its own accord", remedy)
        flags = ["-opt"] if optimize and driver.has_opt else []
        recorder = _Recorder(environment, driver, source)
        with suppress(_Stopped):
            _record_stages(recorder, driver, flags)
        return recorder.trace(flags)


def _for_mlir(tool: Driver) -> Driver:
    if tool.path.name == LLVM_HOST:
        remedy = "LLVM's opt shows its own: `toyforge run FILE -- -passes=NAME -print-changed -disable-output`."
        raise UsageError("explore shows MLIR's passes, and this project's plugins are for LLVM", remedy)
    return tool


class _Stopped(Exception):
    """The tool refused the program. The recorder has the reason."""


@dataclass
class _Recorder:
    """Calls one tool on the source, and gathers the steps and the messages."""

    environment: BuildEnvironment
    tool: Driver
    source: Source
    steps: list[Step] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    _latest_module: str = ""
    _latest_listing: Listing = ()
    _folded: FoldedListings | None = None
    """Set for a large module."""

    def call(self, *flags: str) -> Finished:
        # It runs in the user's folder, where the paths in a pass's options start.
        name, folder = input_file(str(self.source.path), self.environment.mounted_root)
        argv = compiler_argv(self.tool.path, [*self.tool.flags, *flags], name)
        command = self.environment.command(*argv, cwd=folder)
        return self.environment.executor.capture(command, timeout=_SECONDS_PER_CALL)

    def listing_of(self, module: str) -> Listing:
        """Modules must come in the order in which they were made, since each takes origins from the one before."""
        if module != self._latest_module:
            listing = with_inferred_origins(mlir_listing(module, str(self.source.path)), self._latest_listing)
            self._latest_module, self._latest_listing = module, listing
        return self._latest_listing

    def output_of(self, title: str, *flags: str) -> str:
        """Return the text for the next step, or record that step as failed and stop."""
        finished = self.call(*flags)
        self._add_new_messages(finished.stderr, len(self.steps))
        if finished.status:
            self.steps.append(Step(title, (), has_failed=True))
            raise self._stop(finished)
        return finished.stdout

    def run_passes(self, *flags: str) -> tuple[Finished, PassDumps]:
        """Call the tool on the module that was listed last."""
        module, listing = self._latest_module, self._latest_listing
        functions = len(re.findall(r"(?m)^ +[\w.]+ (\w+ )*@.*\{$", module))
        if len(listing) <= _LINES_SHOWN_WHOLE and functions <= _FUNCTIONS_SHOWN_WHOLE:
            finished = self.call(*flags, *_WITH_LOCATIONS, *DUMP_FLAGS)
            return finished, read_pass_dumps(finished.stderr)
        self._folded = FoldedListings(str(self.source.path))
        self._folded.remember(module, listing)
        finished = self.call(*flags, *_WITH_LOCATIONS, *large_dumps.DUMP_FLAGS)
        return finished, large_dumps.read_large_dumps(finished.stderr, module)

    def add_passes(self, finished: Finished, dumps: PassDumps) -> None:
        """Record the passes of one call, and stop if it failed."""
        for run in dumps.runs:
            self._add_run(run, inside=None)
        self._add_new_messages(dumps.said, None)
        if finished.status:
            raise self._stop(finished)

    def trace(self, flags: Sequence[str]) -> PassTrace:
        """Return what has been recorded. Steps that share a title are numbered."""
        totals, seen = Counter(step.title for step in self.steps), Counter[str]()
        steps = []
        for step in self.steps:
            seen[step.title] += 1
            steps.append(replace(step, title=f"{step.title} #{seen[step.title]}") if totals[step.title] > 1 else step)
        error = "\n".join(message.text for message in self.messages if message.severity == "error")
        command = shlex.join([self.tool.path.name, *flags])
        return PassTrace(self.source.file.name, self.source.listing, tuple(steps), error, tuple(self.messages), command)

    def _add_run(self, run: PassRun, inside: int | None) -> None:
        index = len(self.steps)
        if self._folded:
            before, after = self._folded.listings_of(run.before, run.after)
            if run.has_failed and run.before == run.after:
                before = after = self._folded.listing_around(run.before, run.symbols)
            self.steps.append(Step(run.name, after, before, run.symbols, has_failed=run.has_failed))
            self.messages += self._read(run.said, index)
            return
        before = self.listing_of(run.before)
        self.steps.append(Step(run.name, before, before, run.symbols, inside, run.has_failed))
        self.messages += self._read(run.said, index)
        for inner in run.inner:
            self._add_run(inner, inside=index)
        self.steps[index] = replace(self.steps[index], listing=self.listing_of(run.after))

    def _add_new_messages(self, written: str, step: int | None) -> None:
        """Each call starts from the file again, and repeats what the earlier ones said."""
        said = {line.strip() for message in self.messages for line in message.text.split("\n")} | {""}
        for message in self._read(written, step):
            if not said.issuperset(map(str.strip, message.text.split("\n"))):
                self.messages.append(message)

    def _read(self, written: str, step: int | None) -> list[Message]:
        name = self.source.file.name
        return read_messages(written.replace(str(self.source.path), name), name, step)

    def _stop(self, finished: Finished) -> _Stopped:
        """Add an error if the tool gave none, as after a crash."""
        if not any(message.severity == "error" for message in self.messages):
            ending = f"ran past {_SECONDS_PER_CALL} s" if finished.timed_out else f"ended with status {finished.status}"
            step = len(self.steps) - 1 if self.steps[-1].has_failed else None
            self.messages.append(Message("error", f"error: {self.tool.path.name} {ending}", step=step))
        return _Stopped()


def _record_pipeline(recorder: _Recorder, pipeline: Pipeline) -> None:
    _prepare_ir(recorder, "IR", pipeline.reading_flags)
    _record_ir(recorder, "IR", pipeline.reading_flags)
    finished, dumps = recorder.run_passes(*pipeline.flags)
    if finished.status and not dumps.runs and not finished.timed_out:
        said = dumps.said.replace(str(recorder.source.path), recorder.source.file.name)
        refusal = pipeline.refusal(recorder.tool.path.name, said, usage=recorder.call("--help").stdout)
        refusal.remedy = refusal.remedy or advice_after_failure(recorder.tool, pipeline.flags)
        raise refusal
    if not dumps.runs:
        reason = "A nested pass runs only on the operations that it is nested under, and only at that depth."
        recorder.messages.append(Message("warning", f"warning: no pass ran. {reason}"))
    recorder.add_passes(finished, dumps)


def _record_stages(recorder: _Recorder, driver: Driver, flags: list[str]) -> None:
    stages = driver.stages
    is_ir = recorder.source.is_bytecode or recorder.source.file.suffix.lower() == ".mlir"
    if "ast" in stages and not (is_ir and "mlir" in stages):
        recorder.steps.append(Step(AST, ast_listing(recorder.output_of(AST, "-emit=ast"))))
    if "mlir" not in stages:
        return
    if is_ir:
        _prepare_ir(recorder, driver.first_ir, ["-emit=mlir"])
    _record_ir(recorder, driver.first_ir, ["-emit=mlir"])
    inlined = recorder.call("-emit=mlir", "-opt").stdout
    _require_short(inlined, _MAX_INLINED_LINES, " after inlining")

    last = "mlir-llvm" if "mlir-llvm" in stages else [stage for stage in stages if stage.startswith("mlir")][-1]
    recorder.add_passes(*recorder.run_passes(f"-emit={last}", *flags))

    if "jit" in stages:
        llvm_ir = recorder.output_of(LLVM_IR, "-emit=llvm", "-g", *flags)
        recorder.steps.append(Step(LLVM_IR, with_label_origins(llvm_listing(llvm_ir)), is_optimized="-opt" in flags))
        printed = re.findall(r"\w\.print .*<([\dx]*)f64>", inlined)
        if sum(math.prod(map(int, re.findall(r"\d+", shape))) for shape in printed) > _MAX_OUTPUT_ELEMENTS:
            raise too_large(f"{_MAX_OUTPUT_ELEMENTS} printed numbers")
        output = recorder.output_of(OUTPUT, "-emit=jit", *flags)
        recorder.steps.append(Step(OUTPUT, tuple(map(Line, output.splitlines()))))


def _prepare_ir(recorder: _Recorder, title: str, flags: Sequence[str]) -> None:
    """Make the input IR the source that the page shows. For bytecode, that is the text that the tool prints."""
    source = recorder.source
    source.use_as_ir(recorder.output_of(title, *flags).rstrip() if source.is_bytecode else source.text)


def _record_ir(recorder: _Recorder, title: str, flags: Sequence[str]) -> None:
    module = recorder.output_of(title, *flags, *_WITH_LOCATIONS)
    _require_short(module, _MAX_IR_LINES)
    recorder.steps.append(Step(title, recorder.listing_of(module)))


def _require_short(module: str, limit: int, when: str = "") -> None:
    if module.strip().count("\n") >= limit:
        raise too_large(f"{limit} lines of IR{when}")
