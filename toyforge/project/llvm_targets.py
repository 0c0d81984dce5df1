"""Holds what a project needs of LLVM against a toolchain that was built with only a part of it."""

from pathlib import Path

from toyforge.base import machine
from toyforge.base.errors import ToolchainError
from toyforge.project.model import Project
from toyforge.project.toolchains import chosen_toolchain
from toyforge.toolchain import install
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.named_pin import compile_jobs
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import cost
from toyforge.toolchain.source.target_graph import TargetGraph

_NAMES_SHOWN = 8


def cost_of_building(site: Site, root: Path) -> str:
    """Say how long `llvm-build` would take for the project in `root`, before any commit is pinned or fetched."""
    from toyforge.project.llvm_needs import targets_needed

    jobs, cores = compile_jobs(site), machine.cores()
    minutes = cost.cpu_seconds_from_nothing(targets_needed(root)) / jobs / 60
    time = f"{max(5 * round(minutes / 5), 5)} minutes" if minutes < 90 else f"{minutes / 60:.1f} hours"
    if jobs != cores:
        return f"about {time} with {jobs} {'job' if jobs == 1 else 'jobs'}"
    return f"about {time} on this machine's {'one core' if cores == 1 else f'{cores} cores'}"


def require_targets(project: Project, environment: BuildEnvironment) -> None:
    """Refuse a project that has outgrown its toolchain. Its CMake code or its tests might just skip what is lacking."""
    if project.is_self_contained or "needs" not in environment.toolchain.manifest.inputs:
        return
    # A build with any other toolchain would notice the time of this import.
    from toyforge.project.llvm_needs import targets_needed

    chosen, needs = chosen_toolchain(project.workspace), targets_needed(project.workspace.root)
    toolchain = install.ensure(chosen) if environment.in_container else environment.toolchain
    if not (lacking := TargetGraph.of_toolchain(toolchain.prefix).lacking(needs)):
        return
    more = f" and {len(lacking) - _NAMES_SHOWN} more" if len(lacking) > _NAMES_SHOWN else ""
    cause = f"the project uses {', '.join(lacking[:_NAMES_SHOWN])}{more}, which {toolchain} was built without"
    if isinstance(chosen, ProjectPin):
        raise ToolchainError(cause, f"`toyforge llvm-build` adds that, in {chosen.needing(needs).plan().cost}.")
    raise ToolchainError(cause, "Choose another --toolchain, or pin its commit with `toyforge init`.")
