"""Work in the container: the image for the chosen toolchain, builds in it, and the shell."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UsageError
from toyforge.base.locations import PACKAGE
from toyforge.base.workspace import Workspace
from toyforge.container import engine, image
from toyforge.container.executor import Mount, open_container
from toyforge.process.command import command
from toyforge.toolchain import compiler_cache, install
from toyforge.toolchain.builtin_pin import BuiltinSource
from toyforge.toolchain.environment import IMAGE_ENTRYPOINT, BuildEnvironment, Folders, build_variables
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.resolve import Chosen, Resolver, as_builtin_release
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import builder
from toyforge.toolchain.source.plan import SourcePlan

IMAGE_PYTHON = "/opt/toyforge/venv/bin/python"

_SYSTEM_PYTHON = "/usr/bin/python3"
_WORK = Path("/work")


def docker_build(workspace: Workspace, resolver: Resolver) -> tuple[str, bool]:
    """Return the image's tag, and whether it had to be built. A missing source toolchain is built in a container."""
    client = engine.connect()
    chosen = resolver.resolve()
    if isinstance(chosen, BuiltinSource) and not chosen.installed():
        build_llvm(workspace, chosen.site, chosen.plan(), None)
    recipe, _ = _recipe_for(workspace, chosen)
    was_built = image.ensure_image(workspace, client, recipe, check_base=True)
    with engine.engine_errors("tagging the image"):
        repository, tag = image.TAG.split(":")
        client.tag(recipe.tag, repository, tag, force=True)
    return image.TAG, was_built


def build_llvm(workspace: Workspace, site: Site, plan: SourcePlan, prefix: Path | None) -> Toolchain:
    """The work folder has the same path on both sides, so either can resume what the other began."""
    client = engine.connect()
    recipe = image.system_recipe(workspace)
    image.ensure_image(workspace, client, recipe)
    with open_container(client, recipe.tag, _same_path(workspace.cache), _network(workspace)) as container:
        return builder.build(_without_distcc(site), replace(plan, python=_SYSTEM_PYTHON), container, prefix)


def ready_image(workspace: Workspace, chosen: Chosen, client: engine.Client) -> tuple[str, Toolchain]:
    """Return the tag of the chosen toolchain's image, which is built if need be, and the toolchain as seen inside."""
    recipe, toolchain = _recipe_for(workspace, chosen)
    image.ensure_image(workspace, client, recipe)
    return recipe.tag, toolchain


@contextmanager
def container_environment(
    workspace: Workspace, resolver: Resolver, folders: Folders, inputs: Sequence[Path]
) -> Iterator[BuildEnvironment]:
    """Everything is mounted at its own path, so that the paths in errors open on the host."""
    client = engine.connect()
    tag, toolchain = ready_image(workspace, resolver.resolve(), client)
    mounts = _same_path(workspace.root, *_caches(workspace))
    for path in (PACKAGE, workspace.data, *inputs):
        if not any(path.is_relative_to(mount.source) for mount in mounts):
            mounts.append(Mount(path, path, read_only=True))
    environment = build_variables(_without_distcc(resolver.site), folders, toolchain, "container")
    environment["TOY_PYTHON"] = IMAGE_PYTHON
    # The image's own value has the overlay too.
    del environment["CMAKE_PREFIX_PATH"]
    with open_container(client, tag, mounts, _network(workspace)) as container:
        yield BuildEnvironment(toolchain, container, environment, workspace.jobs, mounted_root=workspace.root)


def shell(workspace: Workspace, resolver: Resolver, script: str | None) -> int:
    client = engine.connect()
    tag, toolchain = ready_image(workspace, resolver.resolve(), client)
    console.say(f"Using {toolchain} in the container")
    mounts = [Mount(workspace.root, _WORK), *_same_path(*_caches(workspace))]
    # The container has these itself, so that `docker exec` gets them too.
    caches = {"TOYFORGE_HOME": str(workspace.cache), "CCACHE_DIR": str(compiler_cache.ccache_folder(workspace.cache))}
    network = workspace.settings.docker_network
    with open_container(client, tag, mounts, network, as_root=True, environment=caches) as container:
        # The entrypoint gives the user a name, and then drops root.
        environment = {"TOY_USER": container.identity.user}
        here = Path.cwd().relative_to(workspace.root) if Path.cwd().is_relative_to(workspace.root) else Path()
        arguments = () if script is None else ("-c", script)
        return container.attach(command(IMAGE_ENTRYPOINT, "bash", *arguments, cwd=_WORK / here, env=environment))


def _recipe_for(workspace: Workspace, chosen: Chosen) -> tuple[image.Recipe, Toolchain]:
    """Return the image's recipe, and its toolchain as seen from inside."""
    if release := as_builtin_release(chosen):
        manifest = release.expected_manifest()
        recipe = image.development_recipe(workspace, release.name, None)
        # On a platform for which toyforge has no lock, the image must get the one that was solved here.
        lock = {release.shipped_lock_name: release.lock_file}
        return replace(recipe, files=recipe.files | lock), Toolchain(image.PREFIX, manifest)
    local = install.ensure(chosen)
    if local.manifest.kind == "external":
        raise UsageError(
            f"{local.prefix} was not made by toyforge, so it cannot be moved into the container",
            "Work on the host, or choose another --toolchain.",
        )
    recipe = image.development_recipe(workspace, local.manifest.name_anywhere, local)
    return recipe, Toolchain(image.PREFIX, local.manifest)


def _caches(workspace: Workspace) -> list[Path]:
    """Return the cache, and the user's own caches of compiles where the cache is somebody else's."""
    compiled = (compiler_cache.ccache_folder(workspace.cache), compiler_cache.precompiled_folder(workspace.cache))
    return [workspace.cache, *(folder for folder in compiled if not folder.is_relative_to(workspace.cache))]


def _same_path(*folders: Path) -> list[Mount]:
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        if folder == Path(os.sep):
            raise ToolchainError("the root folder cannot be mounted in the container", "Work in another folder.")
    return [Mount(folder, folder) for folder in dict.fromkeys(folders)]


def _network(workspace: Workspace) -> str | None:
    """Toy's build has no use for the network, unless it shares a cache. A project may fetch what it depends on."""
    settings = workspace.settings
    return settings.docker_network if settings.ccache_remote or settings.project else "none"


def _without_distcc(site: Site) -> Site:
    if site.compiler_cache.distcc_hosts:
        console.warn("the image has no distcc, so distcc_hosts has no effect in the container")
    return replace(site, compiler_cache=replace(site.compiler_cache, distcc_hosts=None))
