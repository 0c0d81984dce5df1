"""Makes a project's lock, and brings it in line with the settings."""

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import DocumentError, ToolchainError, UnsolvableError
from toyforge.base.machine import LOCKABLE
from toyforge.base.workspace import Workspace
from toyforge.toolchain.lockfile import require_lockable, require_lockable_host
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pinned.changes import losses
from toyforge.toolchain.pinned.consistency import entry_fault
from toyforge.toolchain.pinned.entries import EntryMaker
from toyforge.toolchain.pinned.lock import changing_lock, read_lock, write_lock
from toyforge.toolchain.pinned.pin import pin_of
from toyforge.toolchain.pinned.records import Entry, ProjectLock, Recipe
from toyforge.toolchain.pinned.salvage import Candidates, Salvage, salvage
from toyforge.toolchain.pinned.target import target_of
from toyforge.toolchain.pins import Pins, load_pins


def relock(workspace: Workspace, platforms: Sequence[str], update: bool) -> bool:
    """Write the lock, and return whether it changed."""
    with changing_lock(workspace):
        return write_lock(workspace, make_lock(workspace, platforms, update))


def make_lock(workspace: Workspace, platforms: Sequence[str], update: bool = False) -> ProjectLock:
    """Lock `platforms`, by default this machine's, and those that the lock has. Without `update`, what fits stays."""
    for platform in platforms:
        require_lockable(platform)
    if not platforms:
        require_lockable_host()
    pins, pin, earlier = load_pins(workspace), pin_of(workspace), _earlier(workspace, update)
    lock = ProjectLock(pin, {}, None if pin.version else _recipe(pins, [] if update else earlier.recipes))
    asked = platforms or [host_platform()]
    for platform in dict.fromkeys([*asked, *earlier.platforms]):
        old = earlier.platforms.get(platform, Candidates())
        is_needed = platform in (*asked, host_platform())
        kept = Candidates() if update else old
        try:
            maker = EntryMaker(workspace, pins, platform, kept, tuple(earlier.specs), is_needed, afresh=update)
            entry: Entry | None = _checked_entry(maker, lock)
        except UnsolvableError as error:
            if platform in asked:
                raise
            entry = _as_it_is(lock, platform, old, is_needed)
            console.warn(f"{error.cause}, so its entry {'stays as it is' if entry else 'is dropped'}")
        if entry:
            lock = lock.with_entry(platform, _with_published(workspace, pins, lock, entry, old))
    for line in losses(earlier, lock):
        console.say(line)
    return lock


def lock_for_host(workspace: Workspace, pins: Pins) -> ProjectLock:
    """Return the lock, having added this platform if it was missing. No other entry changes."""
    if (platform := host_platform()) in (lock := read_lock(workspace)).platforms:
        return lock
    require_lockable_host()
    with changing_lock(workspace):
        if platform not in (lock := read_lock(workspace)).platforms:
            console.say(f"{workspace.lock_file.name} has no entry for {platform}, so one is made now")
            lock = lock.with_entry(platform, _checked_entry(EntryMaker(workspace, pins, platform, Candidates()), lock))
            write_lock(workspace, lock)
            console.say(f"Added {platform} to {workspace.lock_file}; commit it, so that others get the same")
    return lock


def _earlier(workspace: Workspace, update: bool) -> Salvage:
    """What cannot be read cannot be kept, so only `update` replaces a lock of which no side is whole."""
    earlier = salvage(path := workspace.lock_file)
    if earlier.damaged_sides and not (earlier.whole_sides or update):
        raise DocumentError(
            f"a part of {path} is missing or cannot be read, so its versions cannot be kept",
            "Restore it with git. Or run `toyforge toolchain-lock --update`, which takes today's packages.",
        )
    if earlier.damaged_sides:
        place = f"one side of the conflict in {path.name}" if earlier.whole_sides else path.name
        console.warn(f"a part of {place} is missing or cannot be read, and is left out")
    return earlier


def _recipe(pins: Pins, earlier: list[Recipe]) -> Recipe:
    """Of two sides of a conflict, the one with today's recipe is the one that somebody has updated."""
    source = pins.source
    todays = Recipe(source.compiler, source.options, source.essential_targets, source.components)
    return earlier[0] if earlier and todays not in earlier else todays


def _checked_entry(maker: EntryMaker, lock: ProjectLock) -> Entry:
    """Never write what reading would refuse."""
    is_known = maker.platform in [each.conda_name for each in LOCKABLE]
    if not (is_known or maker.earlier.conda):
        raise UnsolvableError(f"toyforge cannot lock for the platform `{maker.platform}`")
    entry = maker.make(lock)
    if fault := entry_fault(lock, maker.platform, entry, maker.is_needed):
        raise ToolchainError(f"the new entry for {maker.platform} {fault}", "Check `packages`, and the mirror.")
    return entry


def _as_it_is(lock: ProjectLock, platform: str, old: Candidates, is_needed: bool) -> Entry | None:
    entries = itertools.starmap(Entry, itertools.product(old.conda, [*old.with_packages, None]))
    return next((each for each in entries if not entry_fault(lock, platform, each, is_needed)), None)


def _with_published(workspace: Workspace, pins: Pins, lock: ProjectLock, entry: Entry, old: Candidates) -> Entry:
    """What was published stays, if it is still the same toolchain, or stands with a release that has not changed."""
    identity = target_of(workspace, pins, lock, entry).identity if old.published else None
    fitting = [each for each in old.published if each.identity == identity]
    if not lock.recipe and old.conda == [entry.conda]:
        fitting += old.published
    return replace(entry, published=fitting[0] if fitting else None)
