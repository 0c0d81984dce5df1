"""Makes a lock for a pin from what an earlier lock file holds, and names all that this moves or drops."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import DocumentError, UnsolvableError
from toyforge.toolchain.catalog import SourceDefaults
from toyforge.toolchain.conda.packages import describe_changes
from toyforge.toolchain.conda.solver import require_lockable, require_lockable_host
from toyforge.toolchain.lock import Entry, Lock, Recipe, differences, entry_fault
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pin import Pin
from toyforge.toolchain.relock.entry_maker import EntryMaker
from toyforge.toolchain.relock.salvage import Candidates, Salvage, salvage
from toyforge.toolchain.site import Site


def make_lock(
    site: Site, pin: Pin, file: Path, platforms: Sequence[str], update: bool = False, needs: Sequence[str] = ()
) -> Lock:
    """Lock `platforms`, by default this machine's, and those that `file` has. Without `update`, what fits stays.

    `needs` are the names of LLVM's libraries and tools that the project uses today.
    """
    for platform in platforms:
        require_lockable(platform)
    if not platforms:
        require_lockable_host()
    earlier = _earlier(file, update)
    lock = Lock(pin, {}, None if pin.version else _recipe(site.catalog.source, [] if update else earlier.recipes))
    lock = lock.with_needs(_needs(pin, earlier, needs, update))
    asked = platforms or [host_platform()]
    for platform in dict.fromkeys([*asked, *earlier.platforms]):
        old = earlier.platforms.get(platform, Candidates())
        is_needed = platform in (*asked, host_platform())
        kept = Candidates() if update else old
        try:
            maker = EntryMaker(site, platform, kept, tuple(earlier.specs), is_needed, afresh=update)
            entry: Entry | None = maker.make(lock)
        except UnsolvableError as error:
            if platform in asked:
                raise
            entry = _as_it_is(lock, platform, old, is_needed)
            console.warn(f"{error.cause}, so its entry {'stays as it is' if entry else 'is dropped'}")
        if entry:
            lock = lock.with_entry(platform, _with_published(lock, entry, old))
    for line in _losses(earlier, lock):
        console.say(line)
    return lock


def with_host(site: Site, lock: Lock) -> Lock:
    """Return the lock with an entry for this machine. No other entry changes."""
    require_lockable_host()
    return lock.with_entry(host_platform(), EntryMaker(site, host_platform(), Candidates()).make(lock))


def _earlier(path: Path, update: bool) -> Salvage:
    """What cannot be read cannot be kept, so only `update` replaces a lock of which no side is whole."""
    earlier = salvage(path)
    if earlier.damaged_sides and not (earlier.whole_sides or update):
        raise DocumentError(
            f"a part of {path} is missing or cannot be read, so its versions cannot be kept",
            "Restore it with git. Or run `toyforge toolchain-lock --update`, which takes today's packages.",
        )
    if earlier.damaged_sides:
        place = f"one side of the conflict in {path.name}" if earlier.whole_sides else path.name
        console.warn(f"a part of {place} is missing or cannot be read, and is left out")
    return earlier


def _recipe(source: SourceDefaults, earlier: list[Recipe]) -> Recipe:
    """Of two sides of a conflict, the one with today's recipe is the one that somebody has updated."""
    todays = Recipe(source.compiler, source.options, source.essential_targets, source.components)
    return earlier[0] if earlier and todays not in earlier else todays


def _needs(pin: Pin, earlier: Salvage, todays: Sequence[str], update: bool) -> Sequence[str] | None:
    """A source that was locked without `needs` stays so, since somebody may have built or published all of it."""
    if not pin.follows_project or (earlier.sources and not earlier.needs):
        return None
    return todays if update or not earlier.needs else [name for side in earlier.needs for name in side]


def _as_it_is(lock: Lock, platform: str, old: Candidates, is_needed: bool) -> Entry | None:
    entries = itertools.starmap(Entry, itertools.product(old.conda, [*old.with_packages, None]))
    return next((each for each in entries if not entry_fault(lock, platform, each, is_needed)), None)


def _with_published(lock: Lock, entry: Entry, old: Candidates) -> Entry:
    """What was published stays, if it is still the same toolchain, or stands with a release that has not changed."""
    fitting = [each for each in old.published if each.identity == lock.identity_of(entry)]
    if not lock.recipe and old.conda == [entry.conda]:
        fitting += old.published
    return replace(entry, published=fitting[0] if fitting else None)


def _losses(earlier: Salvage, lock: Lock) -> Iterator[str]:
    """Yield a line for each kind of thing that `earlier` has and `lock` has not. Lost platforms are named elsewhere."""
    for recipe in earlier.recipes:
        if lock.recipe and recipe != lock.recipe:
            yield f"Dropped a recipe with other {differences(recipe, lock.recipe)}"
    if lock.needs is not None and (unneeded := {name for side in earlier.needs for name in side} - set(lock.needs)):
        yield f"Dropped {', '.join(sorted(unneeded))} from `needs`"
    for platform, candidates in earlier.platforms.items():
        entry = lock.platforms.get(platform)
        for published in candidates.published:
            if not entry or published != entry.published:
                is_twin = entry and entry.published and entry.published.identity == published.identity
                reason = "the other side's is of the same toolchain" if is_twin else "it is of another toolchain"
                yield f"{platform}: dropped the published hash {published.sha256}, since {reason}"
        if entry:
            yield from describe_changes(candidates.packages, entry.with_packages or entry.conda)
