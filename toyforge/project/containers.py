"""Turns a workspace's folders and settings into the values that the container layer takes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from toyforge.base.locations import writable_cache
from toyforge.base.settings import Settings
from toyforge.container import engine, environment, image
from toyforge.container.image import BuildOptions, Image
from toyforge.container.shell import run_shell
from toyforge.project.model import Project
from toyforge.project.toolchains import chosen_toolchain, folders_of, resolver_for, site_of
from toyforge.project.workspace import Workspace
from toyforge.toolchain.builtin_pin import BuiltinSource
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.source.plan import SourcePlan


def ready_image(workspace: Workspace) -> Image:
    """Return the image of the chosen toolchain, which is built if it is missing or stale."""
    client = engine.connect()
    recipe, toolchain = image.development_recipe(workspace.data, chosen_toolchain(workspace))
    image.ensure_image(client, recipe, _build_options(workspace))
    return Image(client, recipe.tag, toolchain)


def docker_build(workspace: Workspace) -> bool:
    """Make image.TAG the chosen toolchain's image on today's base image, and return whether that took a build."""
    client = engine.connect()
    chosen = chosen_toolchain(workspace)
    if isinstance(chosen, BuiltinSource) and not chosen.installed():
        build_llvm_in_container(workspace, chosen.plan(), None)
    recipe, _ = image.development_recipe(workspace.data, chosen)
    was_built = image.ensure_image(client, recipe, _build_options(workspace), check_base=True)
    image.tag_as_default(client, recipe)
    return was_built


def container_environment(project: Project, inputs: Sequence[Path]) -> AbstractContextManager[BuildEnvironment]:
    """`inputs` are the files outside the workspace that commands will read."""
    workspace = project.workspace
    project.require_buildable()
    return environment.build_environment(
        ready_image(workspace),
        site_of(workspace),
        folders_of(project),
        (workspace.data, *inputs),
        _network(workspace.settings, needs_network=not project.is_self_contained),
        project.jobs,
    )


def build_llvm_in_container(workspace: Workspace, plan: SourcePlan, prefix: Path | None) -> Toolchain:
    client = engine.connect()
    recipe = image.system_recipe(workspace.data)
    image.ensure_image(client, recipe, _build_options(workspace))
    # The options of a project's own pin may have LLVM's build fetch something.
    network = _network(workspace.settings, needs_network=bool(resolver_for(workspace).own_pin))
    return environment.build_llvm(client, recipe.tag, site_of(workspace), plan, prefix, network)


def shell(workspace: Workspace, script: str | None) -> int:
    return run_shell(ready_image(workspace), workspace.root, workspace.cache, workspace.settings.docker_network, script)


def _build_options(workspace: Workspace) -> BuildOptions:
    settings = workspace.settings
    return BuildOptions(
        base_image=settings.docker_base_image,
        scratch=writable_cache(workspace.cache),
        network=settings.docker_network,
        proxy=settings.docker_proxy,
        ca_bundle=settings.docker_ca_bundle,
        conda_mirror=settings.conda_mirror,
    )


def _network(settings: Settings, needs_network: bool) -> str | None:
    """A build that fetches nothing gets no network, unless its compiler cache is remote."""
    return settings.docker_network if needs_network or settings.ccache_remote else "none"
