"""Follows a file through the stages of a driver, or through a pipeline in an opt tool."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from toyforge.explore.listing import Line, Listing
from toyforge.explore.location_inference import with_label_origins
from toyforge.explore.locations import ast_listing, llvm_listing
from toyforge.explore.messages import Message
from toyforge.explore.pass_dumps import DUMP_FLAGS, read_pass_dumps
from toyforge.explore.pipeline import Pipeline
from toyforge.explore.recorder import Recorder, Stopped
from toyforge.explore.source import Source, too_large
from toyforge.explore.trace import AST, LLVM_IR, OUTPUT, PassTrace, Step
from toyforge.toolchain.environment import BuildEnvironment

# A nested pass prints the whole program for each function, so the work grows with the square of its size.
_MAX_IR_LINES = 2000
_MAX_FUNCTIONS = 50
_MAX_OUTPUT_ELEMENTS = 100_000
_WITH_LOCATIONS = ("-mlir-print-debuginfo", "-mlir-print-local-scope")


def trace_driver(
    environment: BuildEnvironment, driver: Path, source: Source, stages: list[str], flags: list[str], first_title: str
) -> PassTrace:
    """Follow the file through a driver that has these `-emit` stages."""
    recorder = Recorder(environment, driver, source)
    with suppress(Stopped):
        _record_stages(recorder, stages, flags, first_title)
    return recorder.trace(flags)


def trace_pipeline(environment: BuildEnvironment, opt: Path, source: Source, pipeline: Pipeline) -> PassTrace:
    recorder = Recorder(environment, opt, source)
    with suppress(Stopped):
        _record_pipeline(recorder, pipeline)
    return recorder.trace(pipeline.flags)


def _record_pipeline(recorder: Recorder, pipeline: Pipeline) -> None:
    _prepare_ir(recorder, "IR", pipeline.reading_flags)
    listing = _record_ir(recorder, "IR", pipeline.reading_flags)
    functions = sum(bool(re.match(r"  \S.*\{$", line.text)) for line in listing)
    if pipeline.is_nested and functions > _MAX_FUNCTIONS:
        raise too_large(f"{_MAX_FUNCTIONS} functions for a nested pipeline")

    finished = recorder.call(*pipeline.flags, *_WITH_LOCATIONS, *DUMP_FLAGS)
    dumps = read_pass_dumps(finished.stderr)
    if finished.status and not dumps.runs and not finished.timed_out:
        said = dumps.said.replace(str(recorder.source.path), recorder.source.file.name)
        raise pipeline.refusal(recorder.tool.name, said, usage=recorder.call("--help").stdout)
    if not dumps.runs:
        reason = "A nested pass runs only on the operations that it is nested under, and only at that depth."
        recorder.messages.append(Message("warning", f"warning: no pass ran. {reason}"))
    recorder.add_passes(finished, dumps)


def _record_stages(recorder: Recorder, stages: list[str], flags: list[str], first_title: str) -> None:
    is_ir = recorder.source.is_bytecode or recorder.source.file.suffix.lower() == ".mlir"
    if "ast" in stages and not (is_ir and "mlir" in stages):
        recorder.steps.append(Step(AST, ast_listing(recorder.output_of(AST, "-emit=ast"))))
    if "mlir" not in stages:
        return
    if is_ir:
        _prepare_ir(recorder, first_title, ["-emit=mlir"])
    _record_ir(recorder, first_title, ["-emit=mlir"])
    inlined = recorder.call("-emit=mlir", "-opt").stdout
    _require_short(inlined)

    last = "mlir-llvm" if "mlir-llvm" in stages else [stage for stage in stages if stage.startswith("mlir")][-1]
    finished = recorder.call(f"-emit={last}", *flags, *_WITH_LOCATIONS, *DUMP_FLAGS)
    recorder.add_passes(finished, read_pass_dumps(finished.stderr))

    if "jit" in stages:
        llvm_ir = recorder.output_of(LLVM_IR, "-emit=llvm", "-g", *flags)
        recorder.steps.append(Step(LLVM_IR, with_label_origins(llvm_listing(llvm_ir)), is_optimized="-opt" in flags))
        printed = re.findall(r"\w\.print .*<([\dx]*)f64>", inlined)
        if sum(math.prod(map(int, re.findall(r"\d+", shape))) for shape in printed) > _MAX_OUTPUT_ELEMENTS:
            raise too_large(f"{_MAX_OUTPUT_ELEMENTS} printed numbers")
        output = recorder.output_of(OUTPUT, "-emit=jit", *flags)
        recorder.steps.append(Step(OUTPUT, tuple(map(Line, output.splitlines()))))


def _prepare_ir(recorder: Recorder, title: str, flags: Sequence[str]) -> None:
    """Make IR its own source. That of bytecode is the text that the tool prints for it."""
    source = recorder.source
    source.use_as_ir(recorder.output_of(title, *flags).rstrip() if source.is_bytecode else source.text)


def _record_ir(recorder: Recorder, title: str, flags: Sequence[str]) -> Listing:
    module = recorder.output_of(title, *flags, *_WITH_LOCATIONS)
    _require_short(module)
    listing = recorder.listing_of(module)
    recorder.steps.append(Step(title, listing))
    return listing


def _require_short(module: str) -> None:
    if module.strip().count("\n") >= _MAX_IR_LINES:
        raise too_large(f"{_MAX_IR_LINES} lines of IR")
