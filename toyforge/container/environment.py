"""Builds in a container. Every folder is mounted at its own path, so that the paths in errors open on the host."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from toyforge.base import console
from toyforge.base.locations import PACKAGE
from toyforge.container import engine
from toyforge.container.executor import open_container
from toyforge.container.image import PYTHON, SYSTEM_PYTHON, Image
from toyforge.container.mounts import Mount, at_same_path, cache_folders, parts_mount
from toyforge.toolchain.environment import BuildEnvironment, Folders, build_variables
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.site import Site
from toyforge.toolchain.source.plan import SourcePlan


@contextmanager
def build_environment(
    image: Image, site: Site, folders: Folders, inputs: Iterable[Path], network: str | None, jobs: int
) -> Iterator[BuildEnvironment]:
    """Yield a running container as a build environment. `inputs` are other files that its commands will read."""
    mounts = at_same_path(folders.root, *cache_folders(site.cache))
    for path in (PACKAGE, *inputs):
        if not any(path.is_relative_to(mount.source) for mount in mounts):
            mounts.append(Mount(path, path, read_only=True))
    variables = build_variables(_without_distcc(site), folders, image.toolchain, "container") | {"TOY_PYTHON": PYTHON}
    # The image's own value has the overlay too.
    del variables["CMAKE_PREFIX_PATH"]
    parts = parts_mount(site.cache, image.toolchain)
    with open_container(image.client, image.tag, [*mounts, parts], network) as container:
        yield BuildEnvironment(
            image.toolchain, container, variables, jobs, parts_folder=parts.source, mounted_root=folders.root
        )


def build_llvm(
    client: engine.Client, system_image: str, site: Site, plan: SourcePlan, prefix: Path | None, network: str | None
) -> Toolchain:
    """Build LLVM in a container. The work stays in the cache, so either side can resume what the other began."""
    from toyforge.toolchain.source.builder import build

    with open_container(client, system_image, at_same_path(site.cache), network) as container:
        return build(_without_distcc(site), replace(plan, python=SYSTEM_PYTHON), container, prefix)


def _without_distcc(site: Site) -> Site:
    if site.compiler_cache.distcc_hosts:
        console.warn("the image has no distcc, so distcc_hosts has no effect in the container")
    return replace(site, compiler_cache=replace(site.compiler_cache, distcc_hosts=None))
