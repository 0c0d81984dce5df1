"""From a pin to its toolchain: out of the cache, the team's store or the conda channel. Only `llvm-build` builds."""

from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, from_os_error
from toyforge.base.files import write_if_changed
from toyforge.base.locations import writable_cache
from toyforge.toolchain.conda import client
from toyforge.toolchain.model import Manifest, Toolchain, describe, title_of, toolchain_id
from toyforge.toolchain.named_pin import NamedPin
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.resolve import Chosen, as_builtin_release
from toyforge.toolchain.store import Store

# An empty file for each toolchain that could not be updated, so that an offline machine waits for the network once.
_KEPT_FOLDER = "toyforge-kept"


def find(chosen: Chosen) -> Toolchain | None:
    """Return the toolchain that serves for the choice, if one is installed."""
    return chosen if isinstance(chosen, Toolchain) else chosen.installed() or chosen.earlier()


def ensure(chosen: Chosen, retry_update: bool = False) -> Toolchain:
    """Return the chosen toolchain, installing it if that only takes a download."""
    if isinstance(chosen, Toolchain):
        return chosen
    if toolchain := chosen.installed():
        return toolchain
    if earlier := chosen.earlier():
        return _update(chosen, earlier, retry_update)
    return install(chosen)


def install(pin: NamedPin, prefix: Path | None = None) -> Toolchain:
    """Install the toolchain of today's lock into `prefix` or the cache, from the first source that has it."""
    for source in (from_team, _from_channel):
        if toolchain := source(pin, prefix):
            return toolchain
    raise pin.not_built()


def from_team(pin: NamedPin, prefix: Path | None, fetch: bool = True) -> Toolchain | None:
    """Return a project's toolchain if somebody has made it: from the cache, or with `fetch` from the team's store."""
    if not isinstance(pin, ProjectPin):
        return None
    # Until the lock has an entry for this machine, there is no identity to look for.
    pin.lock_for_host()
    if not prefix and (toolchain := pin.installed()):
        return toolchain
    if not (fetch and pin.team_store):
        return None
    from toyforge.toolchain.team_store import TeamStore

    return TeamStore(pin).fetch(prefix)


def _from_channel(pin: NamedPin, prefix: Path | None) -> Toolchain | None:
    """Install a release from its conda packages. A project that pins a built-in one shares its folder."""
    if not pin.is_release:
        return None
    lock, store, name = pin.lock_for_host(), Store(pin.site), (as_builtin_release(pin) or pin).name
    # A lock that was solved just now may have the packages of a toolchain with another name.
    if not prefix and (toolchain := pin.installed()):
        return toolchain
    packages, wanted_id = lock.entry.conda, toolchain_id(name, lock.identity)
    title = title_of(lock.pin.version or "", has_mlir=bool(packages.version_of("mlir")))

    def fill(folder: Path) -> Manifest:
        scratch = store.scratch(wanted_id)
        client.require_room(packages, folder, scratch, f"the {name} toolchain")
        console.say(
            f"Installing {title} ({name}): {len(packages.packages)} packages, "
            f"{console.size(packages.download_size)}, into {prefix or store.folder}"
        )
        client.install(pin.site, packages, folder, scratch)
        return describe(folder, name, "prebuilt", lock.inputs_of(lock.entry))

    return store.install(wanted_id, fill, prefix)


def _update(pin: NamedPin, earlier: Toolchain, retry: bool) -> Toolchain:
    """Return the toolchain of today's lock, or else the earlier one. After one failure, only `retry` tries again."""
    kept = writable_cache(pin.site.cache, _KEPT_FOLDER) / earlier.manifest.id
    if retry or not kept.exists():
        console.say(f"The packages of {pin.name} have changed since {earlier.manifest.id} was made")
        try:
            toolchain = install(pin)
        except (ToyforgeError, OSError) as error:
            console.warn((from_os_error(error) if isinstance(error, OSError) else error).cause)
            write_if_changed(kept, b"")
        else:
            kept.unlink(missing_ok=True)
            console.say(f"If nothing else uses it, `toyforge toolchain-remove {earlier.manifest.id}` frees its space")
            return toolchain
    console.warn(f"{pin.name} has an update, which `toyforge toolchain-install {pin.name}` tries again to install")
    return earlier
