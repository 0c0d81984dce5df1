"""A shell in the image, as the user, with the workspace at /work."""

from pathlib import Path

from toyforge.base import console
from toyforge.container.executor import open_container
from toyforge.container.image import Image
from toyforge.container.mounts import Mount, at_same_path, cache_folders, parts_mount
from toyforge.process.command import command
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.environment import IMAGE_ENTRYPOINT

_WORK = Path("/work")


def run_shell(image: Image, root: Path, cache: Path, network: str | None, script: str | None) -> int:
    """Run `script`, or else an interactive shell, and return its exit status."""
    console.say(f"Using {image.toolchain} in the container")
    mounts = [Mount(root, _WORK), *at_same_path(*cache_folders(cache)), parts_mount(cache, image.toolchain)]
    # The container has these itself, so that `docker exec` gets them too.
    caches = {"TOYFORGE_HOME": str(cache), "CCACHE_DIR": str(ccache_folder(cache))}
    with open_container(image.client, image.tag, mounts, network, as_root=True, environment=caches) as container:
        # The entrypoint gives the user a name, and then drops root.
        variables = {"TOY_USER": container.identity.user}
        here = Path.cwd().relative_to(root) if Path.cwd().is_relative_to(root) else Path()
        arguments = () if script is None else ("-c", script)
        return container.attach(command(IMAGE_ENTRYPOINT, "bash", *arguments, cwd=_WORK / here, env=variables))
