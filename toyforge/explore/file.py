"""Traces a user's file through a project's programs."""

from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.explore.follow import trace_driver, trace_pipeline
from toyforge.explore.pipeline import Pipeline
from toyforge.explore.source import open_source
from toyforge.explore.trace import PassTrace
from toyforge.project.environment import open_environment
from toyforge.project.model import Project


def explore_file(project: Project, file: Path, optimize: bool, pipeline: Pipeline | None) -> PassTrace:
    """Follow the file through the driver's stages or, given a pipeline, through that in the opt tool."""
    with open_source(file) as source, open_environment(project, source.mounts) as environment:
        if pipeline:
            opt = project.build_opt_tool(environment, file, pipeline.flags)
            return trace_pipeline(environment, opt, source, pipeline)
        driver = project.build_driver(environment)
        if not driver.stages:
            remedy = "Name them after `--`, as in `toyforge explore FILE -- --cse`, or with --pipeline."
            raise UsageError(f"{driver.path.name} runs no passes of its own accord", remedy)
        flags = ["-opt"] if optimize and driver.has_opt else []
        return trace_driver(environment, driver.path, source, driver.stages, flags, driver.first_ir)
