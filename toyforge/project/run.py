"""Takes one file through a project's own compiler or opt tool."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.explore.follow import trace_driver, trace_pipeline
from toyforge.explore.pipeline import Pipeline
from toyforge.explore.source import open_source
from toyforge.explore.trace import PassTrace
from toyforge.project.build import build
from toyforge.project.cmake_project import CMakeProject
from toyforge.project.driver import compiler_argv, input_file, mounts_for, say_how_to_debug, stage_flags
from toyforge.project.environment import open_environment
from toyforge.project.trees import cached_value
from toyforge.toolchain.environment import BuildEnvironment


@dataclass(frozen=True)
class Tool:
    path: Path
    stages: list[str]
    """The values of its `-emit`, in order; none unless it is called as project/driver.py describes."""
    has_opt: bool


def run_file(project: CMakeProject, file: str, stage: str | None, optimize: bool, words: Sequence[str]) -> int:
    """Return the tool's exit status. Without a stage, a driver goes as far as it can."""
    with open_environment(project.workspace, mounts_for(file)) as environment:
        file, folder = input_file(file, environment.mounted_root)
        tool = _build_tool(project, environment, ("driver", "opt"))
        if tool.stages:
            if stage and stage not in tool.stages:
                raise UsageError(f"{tool.path.name} has no --emit {stage}", suggest(stage, tool.stages))
            flags = stage_flags(stage or [each for each in tool.stages if each != "bytecode"][-1], optimize)
            argv = compiler_argv(tool.path, [*flags, *words], file)
        else:
            flags = [f"-emit={stage}"] if stage else []
            argv = (str(tool.path), *flags, *(["-opt"] if optimize else []), *words, file)
        if project.variant.debug:
            say_how_to_debug(argv)
        return environment.executor.attach(environment.command(*argv, cwd=folder))


def explore_file(project: CMakeProject, file: Path, optimize: bool, pipeline: Pipeline | None) -> PassTrace:
    """Follow the file through the driver's stages or, given a pipeline, through that in the opt tool."""
    with open_source(file) as source, open_environment(project.workspace, source.mounts) as environment:
        tool = _build_tool(project, environment, ("opt",) if pipeline else ("driver", "opt"))
        if pipeline:
            return trace_pipeline(environment, tool.path, source, pipeline)
        if not tool.stages:
            remedy = "Name them after `--`, as in `toyforge explore FILE -- --cse`, or with --pipeline."
            raise UsageError(f"{tool.path.name} runs no passes of its own accord", remedy)
        flags = ["-opt"] if optimize and tool.has_opt else []
        return trace_driver(environment, tool.path, source, tool.stages, flags, first_title="IR")


def _build_tool(project: CMakeProject, environment: BuildEnvironment, roles: Sequence[str]) -> Tool:
    """Build the program that the settings name for the first of `roles`, or else the only one that suits."""
    named = next(filter(None, (getattr(project.settings, role) for role in roles)), None)
    tree = build(project, environment, [named] if named else []).tree
    programs = {name: path for name, path in project.programs(tree).items() if path.exists()}
    suited = {
        "driver": [name for name in programs if name == cached_value(tree, "CMAKE_PROJECT_NAME")],
        "opt": [name for name in programs if name.endswith("-opt")],
    }
    name = named or next((suited[role][0] for role in roles if len(suited[role]) == 1), None)
    if name not in programs:
        remedy = f"Name one under `project: {roles[0]}:` in {project.workspace.settings_file}."
        raise UsageError(f"cannot tell which program to use, among: {', '.join(programs) or 'none'}", remedy)
    usage = environment.executor.capture(environment.command(programs[name], "--help"), timeout=60).stdout
    values = re.search(r"(?m)^ +--emit=<value>.*\n((?: +=.*\n)+)", usage)
    stages = re.findall(r"(?m)^ +=(\S+)", values[1]) if values and re.search(r"(?m)^ +-o ", usage) else []
    return Tool(programs[name], stages, has_opt=bool(re.search(r"(?m)^ +--opt ", usage)))
