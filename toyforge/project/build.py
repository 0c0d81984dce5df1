"""Configures and builds a project."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base import console
from toyforge.base.errors import ToolchainError
from toyforge.base.locks import locked, temporary_folder
from toyforge.base.marks import DoneMark
from toyforge.execution.cmake import has_graph, request_graph
from toyforge.execution.logged import StepObserver, run_logged, show_steps
from toyforge.project import manifest
from toyforge.project.inputs import tracked
from toyforge.project.launching import ccache_files_kept, compile_variables, hold_cache_to_limit
from toyforge.project.model import Project
from toyforge.project.trees import create_tree, remove_useless_trees
from toyforge.toolchain import compiler_cache
from toyforge.toolchain.environment import BuildEnvironment

if TYPE_CHECKING:
    from toyforge.project.profile import Profile, Recorder

_LOG_NAME = "build.log"
_WARNINGS_SHOWN = 10
# Those with another mark, such as (dev), are about CMake's own policies.
_CMAKE_WARNING = re.compile(r"(?m)^CMake Warning(?: \(unused-cli\))?(?: at .*)?:\n((?:  .*\n|\n)+)")
# A project may fetch what it depends on while it configures.
_FOR_DOWNLOADS = re.compile(r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO")
_DIAGNOSTIC = re.compile(r".*:\d+:\d+: warning: ")


@dataclass(frozen=True)
class BuildResult:
    tree: Path
    compiles: int
    seconds: float
    outputs: dict[str, Path]
    """The programs and libraries that were asked for, by name."""
    profile: "Profile | None" = None


def build(
    project: Project,
    environment: BuildEnvironment,
    targets: Sequence[str],
    debug: bool = False,
    keep_going: bool = False,
    profile: bool = False,
) -> BuildResult:
    """Build these targets, or without any the default ones, in the environment's own tree.

    With `keep_going`, a failure stops only what depends on it.
    """
    project.require_supported(environment.toolchain)
    in_container = environment.workspace.settings.container
    console.say(f"Using {environment.toolchain}" + (" in the container" if in_container else ""))
    if not in_container:
        _require_build_tools(environment)
    started = time.monotonic()
    tree = environment.tree(debug)
    steps: list[str] = []

    def list_dependencies() -> str:
        return environment.executor.capture(environment.command("ninja", "-C", tree, "-t", "deps")).stdout

    create_tree(tree)
    with locked(tree, "building here"), console.progress("Building") as meter:

        def on_step(done: int, total: int, description: str) -> None:
            steps.append(description)
            show_steps(meter)(done, total, description)

        (tree / _LOG_NAME).unlink(missing_ok=True)
        with tracked(tree, project.input_files(), list_dependencies) as inputs:
            if inputs.have_changed:
                (tree / manifest.FILE_NAME).unlink(missing_ok=True)
            _configure(project, environment, debug, show_steps(meter))
            targets = project.ninja_targets(tree, targets)
            with temporary_folder(tree, "scratch-") as scratch, ccache_files_kept(tree):
                recorder = _recorder(environment, tree, scratch) if profile else None
                variables = compile_variables(environment, debug, scratch, profile)
                arguments = ["-k", "0", *targets] if keep_going else targets
                messages = _run_ninja(environment, tree, arguments, variables, on_step)
                recorded = recorder.profile() if recorder else None
        outputs = project.publish(tree, targets)
        if project.has_manifest:
            manifest.record(environment, debug, inputs, outputs)
    if not inputs.held_still:
        console.warn("a source changed during the build, so the programs may not have that change; build again")
    _show_warnings(messages, tree / _LOG_NAME)
    compiles = sum(step.startswith(("Building CXX", "Building C ")) for step in steps)
    if compiles:
        hold_cache_to_limit(environment.workspace, tree)
    return BuildResult(tree, compiles, time.monotonic() - started, outputs, recorded)


def _recorder(environment: BuildEnvironment, tree: Path, scratch: Path) -> "Recorder":
    # A build with nothing to do would notice the time of this import.
    from toyforge.project.profile import Recorder

    return Recorder(environment.workspace, tree, scratch)


def _show_warnings(messages: Sequence[str], log: Path) -> None:
    warnings = list(dict.fromkeys(filter(_DIAGNOSTIC.match, messages)))
    for warning in warnings[:_WARNINGS_SHOWN]:
        console.say(warning, "yellow")
    if len(warnings) > _WARNINGS_SHOWN:
        console.say(f"{len(warnings) - _WARNINGS_SHOWN} more warnings are in {log}", "yellow")


def _configure(project: Project, environment: BuildEnvironment, debug: bool, on_step: StepObserver) -> None:
    """Run CMake unless it has finished with the same call. After that, ninja knows when to run it again."""
    tree = environment.tree(debug)
    options = project.cmake_options(environment, debug)
    cmake = environment.command("cmake", "-S", project.source, "-B", tree, *options, cwd=project.source)
    read_once = [path.read_bytes() for path in project.files_read_once()]
    mark = DoneMark(tree / "configured", [cmake.argv, cmake.env["TOY_PYTHON"], str(environment.overlay), read_once])
    if not mark.is_current:
        # What CMake found under another call, or in a run that was killed, cannot be trusted. The objects stay.
        (tree / "CMakeCache.txt").unlink(missing_ok=True)
    lacks_graph = project.reads_graph and not has_graph(tree)
    if (tree / "CMakeCache.txt").exists() and (tree / "build.ninja").exists() and not lacks_graph:
        return
    remove_useless_trees(environment.workspace.build, tree)
    mark.clear()
    if project.reads_graph:
        request_graph(tree)
    downloading = {name: value for name, value in os.environ.items() if _FOR_DOWNLOADS.fullmatch(name)}
    if not environment.workspace.settings.container:
        cmake = replace(cmake, env={**cmake.env, **downloading})
    messages = run_logged(environment.executor, cmake, tree / _LOG_NAME, "Configuring", on_step)
    mark.set()
    for warning in _CMAKE_WARNING.findall("\n".join(messages) + "\n"):
        console.warn(" ".join(warning.split()))


def _run_ninja(
    environment: BuildEnvironment,
    tree: Path,
    arguments: Sequence[str],
    variables: dict[str, str],
    on_step: StepObserver,
) -> list[str]:
    workspace = environment.workspace
    jobs = workspace.settings.jobs or workspace.jobs + compiler_cache.remote_slots(workspace.settings)
    ninja = environment.command("ninja", "-C", tree, "-j", str(jobs), *arguments)
    ninja = replace(ninja, env={**ninja.env, **variables})
    return run_logged(environment.executor, ninja, tree / _LOG_NAME, "The build", on_step)


def _require_build_tools(environment: BuildEnvironment) -> None:
    choices = (("cmake",), ("ninja",), ("clang++", "c++"))
    path = environment.environment["PATH"]
    if missing := [names[0] for names in choices if not any(shutil.which(name, path=path) for name in names)]:
        raise ToolchainError(
            f"neither {environment.toolchain} nor PATH has {', '.join(missing)}",
            "Install what is missing, or use `--toolchain prebuilt`, which brings its own.",
        )
