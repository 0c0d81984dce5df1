"""Makes a project's lock, and brings it in line with the settings."""

from collections.abc import Sequence

from msgspec.structs import replace

from toyforge.base import console, documents
from toyforge.base.errors import UnsolvableError
from toyforge.base.workspace import Workspace
from toyforge.toolchain import prebuilt, solving
from toyforge.toolchain.lockfile import Lock, require_lockable, require_lockable_host
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pinned.lock import Entry, ProjectLock, Recipe, changing_lock, read_lock
from toyforge.toolchain.pinned.pin import Pin, pin_of
from toyforge.toolchain.pins import Pins, load_pins


def relock(workspace: Workspace, platforms: Sequence[str], update: bool) -> bool:
    """Write the lock, and return whether it changed."""
    with changing_lock(workspace):
        earlier = documents.read_or_none(workspace.lock_file, ProjectLock)
        if (lock := make_lock(workspace, platforms, update)) != earlier:
            documents.write_json(workspace.lock_file, lock)
    return lock != earlier


def make_lock(workspace: Workspace, platforms: Sequence[str], update: bool = False) -> ProjectLock:
    """Lock `platforms`, by default this machine's, and those that the lock has. Without `update`, what fits stays."""
    for platform in platforms:
        require_lockable(platform)
    if not platforms:
        require_lockable_host()
    pins, pin = load_pins(workspace), pin_of(workspace)
    earlier = documents.read_or_none(workspace.lock_file, ProjectLock)
    kept = None if update else earlier
    recipe = None if pin.version else (kept and kept.recipe) or _todays_recipe(pins)
    lock = ProjectLock(pin, {}, recipe)
    is_same_pin = earlier and (earlier.pin, earlier.recipe) == (pin, recipe)
    needed = platforms or [host_platform()]
    for platform in dict.fromkeys([*needed, *(earlier.platforms if earlier else ())]):
        still_fits = earlier.platforms.get(platform) if earlier and is_same_pin else None
        try:
            entry = _entry(workspace, pins, lock, platform, kept, afresh=update)
        except UnsolvableError as error:
            if platform in needed:
                raise
            console.warn(f"{error.cause}, so its entry {'stays as it is' if still_fits else 'is dropped'}")
            if not still_fits:
                continue
            entry = still_fits
        # What was published stays, if it is still the same toolchain.
        if still_fits and replace(still_fits, published=None) == entry:
            entry = still_fits
        lock = lock.with_entry(platform, entry)
    return lock


def lock_for_host(workspace: Workspace, pins: Pins) -> ProjectLock:
    """Return the lock, having added this platform if it was missing. No other entry changes."""
    if (platform := host_platform()) in (lock := read_lock(workspace)).platforms:
        return lock
    require_lockable_host()
    with changing_lock(workspace):
        if platform not in (lock := read_lock(workspace)).platforms:
            console.say(f"{workspace.lock_file.name} has no entry for {platform}, so one is made now")
            lock = lock.with_entry(platform, _entry(workspace, pins, lock, platform, None))
            documents.write_json(workspace.lock_file, lock)
            console.say(f"Added {platform} to {workspace.lock_file}; commit it, so that others get the same")
    return lock


def _todays_recipe(pins: Pins) -> Recipe:
    return Recipe(pins.source.compiler, pins.source.options, pins.source.essential_targets, pins.source.components)


def _entry(
    workspace: Workspace, pins: Pins, lock: ProjectLock, platform: str, kept: ProjectLock | None, afresh: bool = False
) -> Entry:
    """Solve what `kept` does not have. Unless `afresh`, one of toyforge's own locks serves where it fits."""
    pin, old = lock.pin, kept.platforms.get(platform) if kept else None
    if kept and old and (kept.pin.version, kept.pin.packages) == (pin.version, pin.packages):
        return replace(old, published=None)
    if not lock.recipe:
        return Entry(_release(workspace, pins, pin, platform, afresh))
    # With the same compiler, LLVM's objects stay good.
    tools = old.conda if old and kept and kept.recipe else _build_tools(workspace, pins, lock.recipe, platform, afresh)
    if not pin.packages:
        return Entry(tools)
    console.say(f"Solving {', '.join(pin.packages)} for {platform}")
    return Entry(tools, solving.solve_on_top(workspace, pins.conda, tools, pin.packages))


def _build_tools(workspace: Workspace, pins: Pins, recipe: Recipe, platform: str, afresh: bool) -> Lock:
    specs = solving.tool_specs(pins.conda, recipe.compiler)
    if not afresh and (own := _own(workspace, pins, specs, platform)):
        return own
    console.say(f"Solving the build tools for {platform}")
    return solving.solve(workspace, pins.conda, specs, platform)


def _release(workspace: Workspace, pins: Pins, pin: Pin, platform: str, afresh: bool) -> Lock:
    version = pin.version or ""
    needs_solving = afresh or pin.packages or solving.left_out_of(pins.conda, version)
    if not needs_solving and (own := _own(workspace, pins, solving.release_specs(pins.conda, version), platform)):
        return own
    console.say(f"Solving LLVM {version} for {platform}")
    try:
        return solving.solve_release(workspace, pins.conda, version, pin.packages, platform)
    except UnsolvableError as error:
        error.remedy = (
            "Check `llvm: version:` and `packages:`. "
            f"A release that is not prebuilt can be built from its commit, which has the tag llvmorg-{version}."
        )
        raise


def _own(workspace: Workspace, pins: Pins, specs: tuple[str, ...], platform: str) -> Lock | None:
    """Taking toyforge's own lock needs no network, and lets projects share one installed toolchain."""
    locks = prebuilt.own_locks(workspace, pins, platform).values()
    return next((replace(lock, extends=()) for lock in locks if set(lock.specs) == set(specs)), None)
