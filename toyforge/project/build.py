"""Configures and builds a project."""

import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base import console
from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.process.build_log import StepObserver, run_logged, show_steps
from toyforge.project import manifest, parts, sources
from toyforge.project.compile_caches import ccache_files_kept, compile_variables, hold_cache_to_limit
from toyforge.project.configure import configure
from toyforge.project.environment import open_environment
from toyforge.project.inputs import tracked
from toyforge.project.llvm_targets import require_targets
from toyforge.project.missing import naming_what_is_missing
from toyforge.project.model import Project
from toyforge.project.ninja_graph import GRAPH_NAME, without_links
from toyforge.project.script_steps import rerun_generators
from toyforge.project.staleness import Outputs
from toyforge.project.trees import LOG_NAME, OWN_FOLDER, create_tree
from toyforge.project.variant import counts_folder
from toyforge.toolchain import compiler_cache
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.parts import kinds

if TYPE_CHECKING:
    from toyforge.project.profile import Profile, Recorder

_WARNINGS_SHOWN = 10
_DIAGNOSTIC = re.compile(r".*:\d+:\d+: warning: ")


@dataclass(frozen=True)
class BuildResult:
    tree: Path
    compiles: int
    seconds: float
    outputs: dict[str, Path]
    """The programs and libraries that were asked for, by name."""
    variables: dict[str, str]
    """What the project's preset adds to the environment, for its tests too."""
    profile: "Profile | None" = None


def build(
    project: Project,
    environment: BuildEnvironment,
    targets: Sequence[str],
    keep_going: bool = False,
    profile: bool = False,
    unlinked: Sequence[str] = (),
) -> BuildResult:
    """Build these targets in the environment's own tree. GRAPH_NAME as the only one configures, and builds nothing.

    With `keep_going`, a failure stops only what depends on it. The programs in `unlinked` may stay outdated.
    """
    project.require_supported(environment.toolchain)
    require_targets(project, environment)
    in_container = environment.in_container
    if list(targets) != [GRAPH_NAME]:
        console.say(f"Using {environment.toolchain}" + (" in the container" if in_container else ""))
    if not in_container:
        _require_build_tools(environment)
    # CMake may look for these programs, and would go on without them.
    parts.provide_if_used(project, environment, kinds.TOOLS)
    workspace, started = project.workspace, time.monotonic()
    tree = project.tree(environment)
    steps: list[str] = []

    def list_dependencies() -> str:
        return environment.executor.capture(environment.command("ninja", "-C", tree, "-t", "deps")).stdout

    create_tree(tree)
    with locked(tree, "building here"), console.progress("Building") as meter:

        def on_step(done: int, total: int, description: str) -> None:
            steps.append(description)
            show_steps(meter)(done, total, description)

        (tree / LOG_NAME).unlink(missing_ok=True)
        files = project.input_files()
        made = Outputs(workspace.root, tree, files.values(), list_dependencies)
        with tracked(tree, files, made.forget_those_affected_by) as inputs:
            if inputs.have_changed:
                (tree / manifest.FILE_NAME).unlink(missing_ok=True)
            hashes = {files[name]: sha256 for name, sha256 in inputs.hashes.items()}
            preset_variables = configure(project, environment, hashes, made, show_steps(meter))
            parts.provide_inputs(project, environment, tree, targets)
            with (
                naming_what_is_missing(project, environment),
                temporary_folder(tree / OWN_FOLDER, "scratch-") as scratch,
                ccache_files_kept(tree),
            ):
                recorder = _recorder(project, tree, scratch) if profile else None
                variables = preset_variables | compile_variables(project, environment, tree, scratch, profile)
                options = ["-j", str(_ninja_jobs(project)), *(["-k", "0"] if keep_going else [])]
                ninja = partial(_run_ninja, environment.with_variables(variables), tree, options, on_step)
                # A failure among the generators would keep the other errors from being seen.
                messages = rerun_generators(tree, targets, ninja) if inputs.have_changed and not keep_going else []
                if project.trial:
                    messages += project.trial.compile_doubtful_sources(tree, targets, ninja)
                messages += ninja(without_links(tree, targets, unlinked) if unlinked else targets)
                recorded = recorder.profile() if recorder else None
        # What the project's programs have done so far, even as steps of this build, is no test's work.
        shutil.rmtree(counts_folder(tree), ignore_errors=True)
        outputs = project.publish(tree, targets)
        if project.trial and targets == project.targets() and not unlinked:
            project.trial.on_success(tree)
        if project.has_manifest:
            manifest.record(environment, tree, project.variant, inputs, outputs)
    if any(map(sources.is_source, inputs.edited)):
        console.warn("a source changed during the build, so the programs may not have that change; build again")
    _show_warnings(messages, tree / LOG_NAME)
    compiles = sum(step.startswith(("Building CXX", "Building C ")) for step in steps)
    if compiles:
        hold_cache_to_limit(workspace.cache, workspace.settings.precompiled_bytes, tree)
    return BuildResult(tree, compiles, time.monotonic() - started, outputs, preset_variables, recorded)


def build_in_own_environment(project: Project, targets: Sequence[str], profile: bool) -> BuildResult:
    with open_environment(project) as environment:
        return build(project, environment, targets, profile=profile)


def _recorder(project: Project, tree: Path, scratch: Path) -> "Recorder":
    # A build with nothing to do would notice the time of this import.
    from toyforge.project.profile import Recorder

    return Recorder(project.workspace.root, project.source, project.workspace.cache, tree, scratch)


def _show_warnings(messages: Sequence[str], log: Path) -> None:
    warnings = list(dict.fromkeys(filter(_DIAGNOSTIC.match, messages)))
    for warning in warnings[:_WARNINGS_SHOWN]:
        console.say(warning, "yellow")
    if len(warnings) > _WARNINGS_SHOWN:
        console.say(f"{len(warnings) - _WARNINGS_SHOWN} more warnings are in {log}", "yellow")


def _ninja_jobs(project: Project) -> int:
    settings = project.workspace.settings
    return settings.jobs or project.jobs + compiler_cache.CompilerCache.of(settings).remote_slots


def _run_ninja(
    environment: BuildEnvironment,
    tree: Path,
    options: Sequence[str],
    on_step: StepObserver,
    targets: Sequence[str],
) -> list[str]:
    ninja = environment.command("ninja", "-C", tree, *options, *targets)
    return run_logged(environment.executor, ninja, tree / LOG_NAME, "The build", on_step)


def _require_build_tools(environment: BuildEnvironment) -> None:
    choices = (("cmake",), ("ninja",), ("clang++", "c++"))
    path = environment.environment["PATH"]
    if missing := [names[0] for names in choices if not any(shutil.which(name, path=path) for name in names)]:
        raise ToolchainError(
            f"neither {environment.toolchain} nor PATH has {', '.join(missing)}",
            "Install what is missing, or use `--toolchain prebuilt`, which brings its own.",
        )
