"""Installs a prebuilt toolchain whose lock has changed. Where that cannot be done, the one at hand goes on serving."""

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, from_os_error
from toyforge.base.files import write_if_changed
from toyforge.base.locations import writable_cache
from toyforge.base.workspace import Workspace
from toyforge.toolchain import prebuilt
from toyforge.toolchain.model import Toolchain, host_platform
from toyforge.toolchain.pins import Pins
from toyforge.toolchain.store import Store

# An empty file for each toolchain that could not be updated, so that an offline machine waits for the network once.
_KEPT_FOLDER = "toyforge-kept"


def find_earlier(workspace: Workspace, pins: Pins, name: str) -> Toolchain | None:
    """Return an installed toolchain of this name and release of LLVM, from whichever lock."""
    wanted = (name, "prebuilt", pins.prebuilt[name], host_platform())
    for toolchain in Store(workspace).installed():
        manifest = toolchain.manifest
        if (manifest.name, manifest.kind, manifest.version, manifest.platform) == wanted:
            return toolchain
    return None


def install(workspace: Workspace, pins: Pins, name: str, retry: bool) -> Toolchain:
    """Return the toolchain of today's lock, or else an earlier one. After one failure, only `retry` tries again."""
    if not (earlier := find_earlier(workspace, pins, name)):
        return prebuilt.install(workspace, pins, name)
    kept = writable_cache(workspace.cache, _KEPT_FOLDER) / earlier.manifest.id
    if retry or not kept.exists():
        console.say(f"The packages of {name} have changed since {earlier.manifest.id} was made")
        try:
            toolchain = prebuilt.install(workspace, pins, name)
        except (ToyforgeError, OSError) as error:
            console.warn((from_os_error(error) if isinstance(error, OSError) else error).cause)
            write_if_changed(kept, b"")
        else:
            kept.unlink(missing_ok=True)
            console.say(f"If nothing else uses it, `toyforge toolchain-remove {earlier.manifest.id}` frees its space")
            return toolchain
    console.warn(f"{name} has an update, which `toyforge toolchain-install --name {name}` tries again to install")
    return earlier
