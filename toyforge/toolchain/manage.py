"""Listing, choosing, locking and removing toolchains."""

from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, documents, settings
from toyforge.base.errors import ToolchainError, ToyforgeError, UnsolvableError, UsageError, suggest
from toyforge.base.paths import absolute
from toyforge.base.workspace import Workspace
from toyforge.toolchain import prebuilt, select, solving
from toyforge.toolchain.lockfile import Lock, lock_path, require_lockable
from toyforge.toolchain.model import PINNED, Toolchain, host_platform
from toyforge.toolchain.names import spelled
from toyforge.toolchain.overlay import remove_orphans
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.store import Store


@dataclass(frozen=True)
class Listing:
    name: str
    version: str
    selected: bool
    installed: bool = False
    id: str | None = None
    prefix: str | None = None
    assertions: bool | None = None
    damaged: bool = False


def list_toolchains(workspace: Workspace) -> list[Listing]:
    """Return the installed toolchains, then the damaged ones, then those that are only pinned."""
    pins = load_pins(workspace)
    choice = select.selected_name(workspace, pins)
    current = _find_quietly(workspace, pins, choice)
    installed = Store(workspace).installed()
    if current and current not in installed:
        installed.insert(0, current)
    listings = [
        Listing(
            name=each.manifest.name,
            version=each.manifest.version,
            selected=each == current,
            installed=True,
            id=each.manifest.id,
            prefix=str(each.prefix),
            assertions=each.manifest.assertions,
        )
        for each in installed
    ]
    listings += [
        Listing(_name_in(prefix), "", selected=False, id=prefix.name, prefix=str(prefix), damaged=True)
        for prefix in Store(workspace).damaged()
    ]
    pinned = pins.prebuilt
    if llvm := workspace.settings.llvm:
        pinned = {PINNED: str(llvm.version or (llvm.commit or "")[:12])} | pinned
    return listings + [
        Listing(name, version, selected=name == choice)
        for name, version in pinned.items()
        if not (current if name == choice else _find_quietly(workspace, pins, name))
    ]


def use(workspace: Workspace, choice: str) -> Toolchain:
    choice = spelled(load_pins(workspace), choice)
    toolchain = select.ensure(workspace, choice)
    settings.store_toolchain(workspace.settings_file, str(toolchain.prefix) if select.is_path(choice) else choice)
    return toolchain


def lock(workspace: Workspace, name: str | None, platform: str | None) -> list[Path]:
    """Solve the pins again, for one lock or all, and return the files."""
    if workspace.data != workspace.root:
        remedy = "`toyforge init` gives a project a lock of its own."
        raise UsageError("toyforge's own locks can only be changed in a checkout of it", remedy)
    pins = load_pins(workspace)
    specs = prebuilt.lockable_specs(pins)
    name = name and spelled(pins, name)
    if name and name not in specs:
        raise UsageError(f"there is no lock named {name}", suggest(name, specs))
    platform = platform or host_platform()
    require_lockable(platform)
    paths = []
    for each in [name] if name else specs:
        console.say(f"Solving {each} for {platform}")
        try:
            solved = solving.solve(workspace, pins.conda, specs[each], platform, pins.conda.left_out)
        except UnsolvableError:
            # What is left out names one platform's build, and conflicts with another's.
            solved = solving.solve(workspace, pins.conda, specs[each], platform)
        paths.append(lock_path(workspace, each, platform))
        documents.write_json(paths[-1], solved.after(documents.read_or_none(paths[-1], Lock)))
    return paths


def remove_damaged(workspace: Workspace, choice: str) -> list[Path]:
    """Remove the damaged toolchains in the cache that have this name, id or prefix, and return their folders."""
    store = Store(workspace)
    place = absolute(choice) if select.is_path(choice) else None
    name = choice.lower()
    chosen = [each for each in store.damaged() if name in (each.name.lower(), _name_in(each).lower()) or each == place]
    for prefix in chosen:
        store.remove_folder(prefix)
        remove_orphans(workspace)
    return chosen


def remove(workspace: Workspace, choice: str) -> Toolchain:
    pins = load_pins(workspace)
    store = Store(workspace)
    toolchain = select.find(workspace, pins, choice)
    if not toolchain:
        raise ToolchainError(f"{choice} is not installed", "`toyforge toolchain-list` shows what is.")
    if toolchain not in store.installed():
        raise UsageError(f"{toolchain.prefix} is outside toyforge's cache, so toyforge does not delete it")
    store.remove(toolchain)
    remove_orphans(workspace)
    return toolchain


def _name_in(prefix: Path) -> str:
    return prefix.name.rpartition("-")[0]


def _find_quietly(workspace: Workspace, pins: Pins, choice: str) -> Toolchain | None:
    """A listing is how one gets out of a bad choice, so it must not fail on one."""
    try:
        return select.find(workspace, pins, choice)
    except ToyforgeError as error:
        console.warn(error.cause)
        return None
