"""Traces a program through one of Toy's compilers, or IR through a pipeline where there is no project."""

import re
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.explore.follow import trace_driver, trace_pipeline
from toyforge.explore.pipeline import Pipeline
from toyforge.explore.source import open_source
from toyforge.explore.trace import PassTrace
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.generator.catalog import load_catalog
from toyforge.tutorial.project import Toy, build_chapters, opt_target
from toyforge.tutorial.stages import FEATURE_OF_OPT

# In text, the dialect's name stands before a dot. Bytecode has it as a string of its own.
_TOY_DIALECT = re.compile(rb"toy(?:\.[a-z]|\0)")


def explore(workspace: Workspace, file: Path, chapter: int, optimize: bool) -> PassTrace:
    catalog = load_catalog(workspace.toy)
    flags = ["-opt"] if optimize and FEATURE_OF_OPT in catalog.features_of(chapter) else []
    with open_source(file) as source, open_environment(workspace, source.mounts) as environment:
        compiler = build_chapters(Toy(workspace), environment, [chapter]).compiler(chapter)
        return trace_driver(environment, compiler, source, list(catalog.stages_in(chapter)), flags, "Toy IR")


def explore_pipeline(workspace: Workspace, file: Path, pipeline: Pipeline, chapter: int | None) -> PassTrace:
    """Use mlir-opt, which needs no build, unless the file, the passes or a chapter call for toy-opt."""
    if file.suffix.lower() == ".toy":
        remedy = "`toyforge run FILE --emit mlir` prints its IR. Save that as a .mlir file."
        raise UsageError(f"a pipeline takes IR, and {file.name} is a Toy program", remedy)
    with open_source(file) as source, open_environment(workspace, source.mounts) as environment:
        opt = environment.toolchain.prefix / "bin/mlir-opt"
        names_toy = _TOY_DIALECT.search(file.read_bytes()) or re.search(r"\btoy\b", " ".join(pipeline.flags))
        if chapter or names_toy:
            opt = _build_toy_opt(workspace, environment, chapter)
        elif environment.executor.capture(environment.command("test", "-x", opt)).status:
            console.say(f"{environment.toolchain} has no mlir-opt, so toy-opt takes its place")
            opt = _build_toy_opt(workspace, environment, chapter)
        return trace_pipeline(environment, opt, source, pipeline)


def _build_toy_opt(workspace: Workspace, environment: BuildEnvironment, chapter: int | None) -> Path:
    target = opt_target(load_catalog(workspace.toy), chapter) if chapter else "toy-opt"
    return build(Toy(workspace), environment, [target]).outputs[target]
