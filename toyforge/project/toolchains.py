"""Turns a workspace's folders and settings into the values that the toolchain layer takes."""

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


def site_of(workspace: Workspace) -> Site:
    settings = workspace.settings
    return Site(workspace.llvm, workspace.cache, settings.conda_mirror, settings.jobs, CompilerCache.of(settings))


def resolver_for(workspace: Workspace) -> Resolver:
    site, settings = site_of(workspace), workspace.settings
    pin = ProjectPin(site, workspace.settings_file, settings.llvm, settings.packages, settings.toolchain_store)
    return Resolver(site, pin, settings.toolchain)


def folders_of(project: Project) -> Folders:
    return Folders(project.workspace.root, project.source, project.workspace.build)


def chosen_toolchain(workspace: Workspace, choice: str | None = None) -> Chosen:
    """Return what `choice` stands for, or else what the settings choose, without installing it."""
    return resolver_for(workspace).resolve(choice)


def ensure_toolchain(workspace: Workspace, choice: str | None = None) -> Toolchain:
    """Return the same as a toolchain, installing it if that only takes a download."""
    return install.ensure(chosen_toolchain(workspace, choice))


def host_environment(project: Project) -> BuildEnvironment:
    project.require_buildable()
    resolver = resolver_for(project.workspace)
    toolchain = install.ensure(resolver.resolve())
    return environment.host_environment(resolver.site, folders_of(project), toolchain, project.jobs)


def require_known(workspace: Workspace, choice: str) -> None:
    """Refuse a name that no toolchain has, or whose lock is unsound, without installing anything."""
    install.find(chosen_toolchain(workspace, choice))


def usual_choices(workspace: Workspace) -> list[str]:
    return distinct_choices(resolver_for(workspace))
