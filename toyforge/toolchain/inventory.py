"""Lists the toolchains that there are, selects one for a workspace, and removes one from the cache."""

from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, settings
from toyforge.base.errors import ToolchainError, ToyforgeError, UsageError
from toyforge.base.paths import absolute
from toyforge.toolchain import install
from toyforge.toolchain.builtin_pin import BuiltinRelease, solved_releases
from toyforge.toolchain.catalog import number_in
from toyforge.toolchain.model import PINNED, SOURCE_NAMES, Toolchain
from toyforge.toolchain.overlay import ensure_overlay, remove_orphans
from toyforge.toolchain.parts import folders
from toyforge.toolchain.resolve import Resolver, is_path
from toyforge.toolchain.site import Site
from toyforge.toolchain.store import Store


@dataclass(frozen=True)
class Listing:
    name: str
    version: str
    selected: bool
    installed: bool = False
    id: str | None = None
    prefix: str | None = None
    overlay: str | None = None
    """The prefix to give a project."""
    assertions: bool | None = None
    damaged: bool = False


def list_toolchains(resolver: Resolver) -> list[Listing]:
    """Return the installed toolchains, then the damaged ones, then those that are only pinned."""
    site, store, choice = resolver.site, Store(resolver.site), resolver.name_of()
    current = _find_quietly(resolver, choice)
    installed = store.installed()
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
            overlay=_overlay_of(site, each),
            assertions=each.manifest.assertions,
        )
        for each in installed
    ]
    listings += [
        Listing(_name_in(prefix), "", selected=False, id=prefix.name, prefix=str(prefix), damaged=True)
        for prefix in store.damaged()
    ]
    # prebuilt-21 is listed as prebuilt. A release that is chosen is listed even before it is solved.
    chosen = BuiltinRelease.named(site, choice)
    others = [*solved_releases(site), *([chosen] if number_in(choice) else [])]
    pinned = site.catalog.prebuilt | {each.name: each.version for each in others}
    if resolver.project and (llvm := resolver.project.llvm):
        pinned = {PINNED: str(llvm.version or (llvm.commit or "")[:12])} | pinned
    return listings + [
        Listing(name, version, selected=name == chosen.name)
        for name, version in pinned.items()
        if not (current if name == chosen.name else _find_quietly(resolver, name))
    ]


def distinct_choices(resolver: Resolver) -> list[str]:
    """Return the project's pin if it is none of the others, the built-in releases, and the sources that are built."""
    same = resolver.own_pin and resolver.own_pin.same_builtin()
    own = [PINNED] if resolver.own_pin and not (same and same.name in resolver.site.catalog.prebuilt) else []
    built = [name for name in SOURCE_NAMES if install.find(resolver.resolve(name))]
    return [*own, *resolver.site.catalog.prebuilt, *built]


def select(resolver: Resolver, settings_file: Path, choice: str) -> Toolchain:
    """Install the toolchain if need be, and name it in the file."""
    toolchain = install.ensure(resolver.resolve(choice))
    settings.store_toolchain(settings_file, str(toolchain.prefix) if is_path(choice) else resolver.name_of(choice))
    return toolchain


def select_unless_chosen(resolver: Resolver, settings_file: Path, choice: str) -> str:
    """Name a new toolchain in the file, unless that names or pins one. Return what the file selects now."""
    if stored := settings.stored_toolchain(settings_file):
        return resolver.name_of(stored)
    if resolver.own_pin:
        return PINNED
    settings.store_toolchain(settings_file, choice)
    return choice


def remove(resolver: Resolver, choice: str) -> str:
    """Delete what has this name, id or prefix from the cache, and say what that was."""
    store = Store(resolver.site)
    # Where a healthy toolchain has the same name, the damaged one is the one that is meant.
    if prefixes := _damaged_named(store, choice) or _damaged_named(store, _first_name(resolver, choice)):
        removed = ", ".join(map(str, prefixes))
    elif not (toolchain := install.find(resolver.resolve(choice))):
        raise ToolchainError(f"{choice} is not installed", "`toyforge toolchain-list` shows what is.")
    elif toolchain not in store.installed():
        raise UsageError(f"{toolchain.prefix} is outside toyforge's cache, so toyforge does not delete it")
    else:
        prefixes, removed = [toolchain.prefix], str(toolchain)
        folders.remove(resolver.site.cache, toolchain)
    for prefix in prefixes:
        store.remove(prefix)
    remove_orphans(resolver.site.cache)
    return removed


def _first_name(resolver: Resolver, choice: str) -> str:
    return BuiltinRelease.named(resolver.site, resolver.name_of(choice)).name


def _damaged_named(store: Store, choice: str) -> list[Path]:
    if is_path(choice):
        return [each for each in store.damaged() if each == absolute(choice)]
    return [each for each in store.damaged() if choice.lower() in (each.name.lower(), _name_in(each).lower())]


def _name_in(prefix: Path) -> str:
    return prefix.name.rpartition("-")[0]


def _overlay_of(site: Site, toolchain: Toolchain) -> str | None:
    """A toolchain that has lost files, or a full disk, must not stop a listing."""
    try:
        return str(ensure_overlay(site, toolchain))
    except (ToyforgeError, OSError):
        return None


def _find_quietly(resolver: Resolver, choice: str) -> Toolchain | None:
    """A listing is how one gets out of a bad choice, so it must not fail on one."""
    try:
        return install.find(resolver.resolve(choice))
    except ToyforgeError as error:
        console.warn(error.cause)
        return None
