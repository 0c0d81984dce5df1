"""From what the user named to a toolchain. One never stands in for another."""

from pathlib import Path

from toyforge.base.errors import ToolchainError, UsageError, suggest
from toyforge.base.paths import absolute
from toyforge.base.workspace import Workspace
from toyforge.toolchain import prebuilt, updating
from toyforge.toolchain.model import PINNED, SOURCE_NAMES, SOURCE_PATCHED, Toolchain, open_prefix
from toyforge.toolchain.names import spelled
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.store import Store


def is_path(choice: str) -> bool:
    return "/" in choice or choice in (".", "..")


def selected_name(workspace: Workspace, pins: Pins) -> str:
    return spelled(pins, workspace.settings.toolchain or (PINNED if workspace.has_pin else pins.default))


def find(workspace: Workspace, pins: Pins, choice: str) -> Toolchain | None:
    """Return the toolchain with this name, id or prefix; None if the name is known and nothing is installed."""
    choice = spelled(pins, choice)
    if is_path(choice):
        prefix = absolute(choice)
        if not prefix.is_dir():
            raise UsageError(f"the toolchain {prefix} is not a folder", "`toyforge toolchain-list` shows the others.")
        return open_prefix(prefix)
    if choice in pins.prebuilt:
        return prebuilt.find(workspace, pins, choice) or updating.find_earlier(workspace, pins, choice)
    if choice == PINNED:
        from toyforge.toolchain.pinned import provide

        return provide.find(workspace, pins)
    installed = Store(workspace).installed()
    for toolchain in installed:
        if choice.lower() in (toolchain.manifest.name.lower(), toolchain.manifest.id.lower()):
            return toolchain
    if choice in SOURCE_NAMES:
        return None
    if Path(choice).is_dir():
        raise UsageError(f"there is no toolchain named {choice}", f"For the folder of that name, write ./{choice}")
    names = {*pins.prebuilt, *SOURCE_NAMES, *(toolchain.manifest.name for toolchain in installed)}
    raise UsageError(f"there is no toolchain named {choice}", suggest(choice, names))


def ensure(workspace: Workspace, choice: str | None = None, retry_update: bool = False) -> Toolchain:
    """Return the chosen toolchain, by default the workspace's, installing it if that only takes a download."""
    pins = load_pins(workspace)
    choice = spelled(pins, choice or selected_name(workspace, pins))
    if choice in pins.prebuilt:
        return prebuilt.find(workspace, pins, choice) or updating.install(workspace, pins, choice, retry_update)
    if toolchain := find(workspace, pins, choice):
        return toolchain
    if choice == PINNED:
        from toyforge.toolchain.pinned import provide

        return provide.install(workspace, pins, provide.host_target(workspace, pins))
    build = "llvm-build --patches" if choice == SOURCE_PATCHED else "llvm-build"
    raise ToolchainError(
        f"the {choice} toolchain is not installed",
        f"Build it with `toyforge {build}`, or pass `--toolchain {pins.default}`.",
    )
