"""Builds LLVM from source, and selects it."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base import addresses, console, download, machine, settings
from toyforge.base.errors import UsageError
from toyforge.base.file_locks import locked
from toyforge.base.workspace import Workspace
from toyforge.process.command import Executor
from toyforge.toolchain import compiler_cache, install, prebuilt
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.model import PINNED, SOURCE_PATCHED, Manifest, Toolchain
from toyforge.toolchain.names import spelled
from toyforge.toolchain.pins import SourcePins, load_pins
from toyforge.toolchain.source import patches, resources
from toyforge.toolchain.source.builder import Builder
from toyforge.toolchain.source.plan import SourcePlan


@dataclass(frozen=True)
class Request:
    source: str | None = None
    sha256: str | None = None
    full: bool = False
    patch_series: bool = False
    patch_names: tuple[str, ...] = ()


def request_for(name: str) -> Request:
    return Request(patch_series=name == SOURCE_PATCHED)


def make_plan(workspace: Workspace, request: Request) -> SourcePlan:
    if request.sha256 and not request.source:
        raise UsageError("--sha256 is the hash of the archive that --source names, and there is no --source")
    pins = load_pins(workspace)
    sha256 = download.checked_sha256(request.sha256 or pins.source.sha256)
    series = patches.choose(workspace.llvm / "patches", request.patch_series, request.patch_names)
    plan = plan_for(workspace, pins.source, prebuilt.lock_of(workspace, pins, prebuilt.BUILD_TOOLS))
    archive = addresses.url_or_path(request.source, "--source") if request.source else plan.archive
    return replace(plan, archive=archive, sha256=sha256, patches=series, full=request.full)


def plan_for(workspace: Workspace, pins: SourcePins, tools: Lock) -> SourcePlan:
    """Plan the build of these pins on this machine, with no patches."""
    jobs = workspace.settings.jobs
    local_jobs = jobs or machine.jobs_for(resources.MEMORY_PER_COMPILE)
    return SourcePlan(
        pins=pins,
        archive=pins.url,
        sha256=pins.sha256,
        tools=tools,
        patches=(),
        full=not pins.targets,
        compile_jobs=jobs or local_jobs + compiler_cache.remote_slots(workspace.settings),
        link_jobs=machine.jobs_for(resources.MEMORY_PER_LINK),
        cache=workspace.cache,
        python=str(Path(sys.executable).resolve()),
    )


def build(workspace: Workspace, plan: SourcePlan, executor: Executor, prefix: Path | None) -> Toolchain:
    """Build into the cache, or into `prefix`. A finished build costs nothing."""

    def fill(folder: Path) -> Manifest:
        environment = compiler_cache.compiler_cache_environment(workspace.settings, workspace.cache, plan.work)
        workspace.require_buildable()
        with locked(plan.work, "building LLVM"):
            resources.check_resources(plan)
            console.say(f"From nothing, this takes {resources.cost_of(plan)}. If you stop it, it can go on later.")
            return Builder(workspace, plan, executor, environment).build_into(folder)

    return install.install_in(workspace, prefix, plan.id, fill)


def select_unless_chosen(workspace: Workspace, choice: str) -> str:
    """Select the new toolchain unless the workspace's file names or pins one. Return what the file names now."""
    if stored := settings.stored_toolchain(workspace.settings_file):
        return spelled(load_pins(workspace), stored)
    if workspace.has_pin:
        return PINNED
    settings.store_toolchain(workspace.settings_file, choice)
    return choice
