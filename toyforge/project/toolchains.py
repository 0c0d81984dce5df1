"""Turns a workspace's folders and settings into the values that the toolchain layer takes."""

from dataclasses import replace
from typing import TypeVar

from toyforge.project.finding.choice import choice_without_building, recall
from toyforge.project.finding.evidence import read_evidence
from toyforge.project.model import Project
from toyforge.project.workspace import Workspace
from toyforge.toolchain import environment, install
from toyforge.toolchain.compiler_cache import CompilerCache
from toyforge.toolchain.environment import BuildEnvironment, Folders
from toyforge.toolchain.inventory import distinct_choices
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.resolve import Chosen, Resolver
from toyforge.toolchain.site import Site

P = TypeVar("P", bound=Project)


def site_of(workspace: Workspace) -> Site:
    settings = workspace.settings
    ccache = CompilerCache.of(settings)
    return Site(workspace.llvm, workspace.cache, settings.conda_mirror, settings.jobs, ccache, settings.llvm_source)


def resolver_for(workspace: Workspace) -> Resolver:
    """Where no setting chooses, the release that a build has found for the project does."""
    resolver = _resolver_of_settings(workspace)
    if not is_left_to_find(workspace):
        return resolver
    found = recall(workspace.build, read_evidence(workspace.source))
    return replace(resolver, setting=found.name if found else None)


def is_left_to_find(workspace: Workspace) -> bool:
    """Say whether the project's own files decide its LLVM, since no flag, setting or pin does."""
    return workspace.states_its_llvm and not (workspace.settings.toolchain or _resolver_of_settings(workspace).own_pin)


def with_toolchain_named(project: P) -> P:
    """Return the project with the toolchain that it has now as a setting, so that a copy of it gets the same."""
    return project.with_settings(toolchain=_found_name(project.workspace) or project.workspace.settings.toolchain)


def _found_name(workspace: Workspace) -> str | None:
    if not is_left_to_find(workspace):
        return None
    return choice_without_building(site_of(workspace), workspace.source, workspace.build).name


def _resolver_of_settings(workspace: Workspace) -> Resolver:
    site, settings = site_of(workspace), workspace.settings
    pin = ProjectPin(site, workspace.settings_file, settings.llvm, settings.packages, settings.toolchain_store)
    return Resolver(site, pin, settings.toolchain)


def folders_of(project: Project) -> Folders:
    return Folders(project.workspace.root, project.source, project.workspace.build)


def chosen_toolchain(workspace: Workspace, choice: str | None = None) -> Chosen:
    """Return what `choice` stands for, or else what the settings choose, without installing it."""
    return _resolver_of_settings(workspace).resolve(choice or _found_name(workspace))


def ensure_toolchain(workspace: Workspace, choice: str | None = None) -> Toolchain:
    """Return the same as a toolchain, installing it if that only takes a download."""
    return install.ensure(chosen_toolchain(workspace, choice))


def host_environment(project: Project) -> BuildEnvironment:
    project.require_buildable()
    return environment_with(project, ensure_toolchain(project.workspace))


def environment_with(project: Project, toolchain: Toolchain) -> BuildEnvironment:
    """Return the host's environment for this toolchain, whichever the project would choose."""
    return environment.host_environment(site_of(project.workspace), folders_of(project), toolchain, project.jobs)


def require_known(workspace: Workspace, choice: str) -> None:
    """Refuse a name that no toolchain has, or whose lock is unsound, without installing anything."""
    install.find(chosen_toolchain(workspace, choice))


def usual_choices(workspace: Workspace) -> list[str]:
    return distinct_choices(resolver_for(workspace))
