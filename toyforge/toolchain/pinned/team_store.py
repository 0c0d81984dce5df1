"""The folder or web server from which a team takes a toolchain that one member has built."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from toyforge.base import console, download, network
from toyforge.base.errors import ChecksumError, DownloadError, ToolchainError, UsageError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.base.files import replacing, sha256_of
from toyforge.base.locations import writable_cache
from toyforge.base.workspace import Workspace
from toyforge.toolchain import archive
from toyforge.toolchain.import_export import install_archive
from toyforge.toolchain.model import Toolchain, host_platform
from toyforge.toolchain.pinned.lock import changing_lock, read_lock, write_lock
from toyforge.toolchain.pinned.records import Published
from toyforge.toolchain.pinned.target import Target, target_of
from toyforge.toolchain.pins import load_pins

_WITHOUT_THE_STORE = "`toyforge llvm-build --no-fetch` builds a pinned source without the store."


def fetch(workspace: Workspace, target: Target, prefix: Path | None = None) -> Toolchain | None:
    """Import the published toolchain. Return None if there is no store, or the toolchain is not in it."""
    if not workspace.settings.toolchain_store:
        return None
    if not (sha256 := target.published_sha256):
        if target.entry.published:
            cause = f"what {workspace.lock_file.name} has as published is another toolchain, and is not used"
            console.warn(f"{cause}; `toyforge toolchain-publish` replaces it")
        elif target.plan:
            console.say(f"{workspace.lock_file.name} records no published toolchain for {host_platform()}")
        return None
    location = _location(workspace, Published(target.identity, sha256))
    try:
        with locked(_downloads(workspace), "downloading"):
            # The run that we waited for may have fetched the same.
            installed = None if prefix else target.installed(workspace)
            return installed or _import(workspace, target, location, sha256, prefix)
    except network.NotFoundError as error:
        console.warn(f"the store has no {location}" + (f"; {error.doubt}" if error.doubt else ""))
        return None
    except DownloadError as error:
        error.remedy += f" TOYFORGE_TOOLCHAIN_STORE takes the address with a password. {_WITHOUT_THE_STORE}"
        raise


def publish(workspace: Workspace, target: Target, toolchain: Toolchain) -> tuple[str, bool]:
    """Put the toolchain in the store, and its hash in the lock. Return where it is, and whether it had to be sent."""
    if sha256 := target.published_sha256:
        location = _location(workspace, Published(target.identity, sha256))
        try:
            with locked(_downloads(workspace), "downloading"), _verified(workspace, location, sha256):
                return location, False
        except (network.NotFoundError, ChecksumError) as error:
            console.warn(f"{error.cause}; publishing it again")
    with temporary_folder(writable_cache(workspace.cache), "toyforge-scratch-") as scratch:
        with (packed := scratch / "toolchain.tar.zst").open("w+b") as file:
            archive.write_archive(toolchain, file)
        published = Published(target.identity, sha256_of(packed))
        location = _location(workspace, published)
        console.say(f"Publishing {toolchain}, {console.size(packed.stat().st_size)}")
        _put(packed, location)
    _record(workspace, published)
    return location, True


def require_store(workspace: Workspace) -> str:
    if not (store := workspace.settings.toolchain_store):
        remedy = f"Name a folder or a URL as `toolchain_store:` in {workspace.settings_file}."
        raise UsageError("there is no store to publish to", remedy)
    return store


def _location(workspace: Workspace, published: Published) -> str:
    """Two builds of one identity may differ in their bytes. With the hash in the name, neither replaces the other."""
    store = require_store(workspace)
    name = f"toyforge-{host_platform()}-{published.identity[:16]}-{published.sha256[:16]}.tar.zst"
    if folder := download.local_path(store):
        return str(folder / name)
    return network.url_under(network.checked_url(store, "the setting toolchain_store"), name)


def _downloads(workspace: Workspace) -> Path:
    return writable_cache(workspace.cache) / "downloads"


def _import(workspace: Workspace, target: Target, location: str, sha256: str, prefix: Path | None) -> Toolchain:
    with _verified(workspace, location, sha256) as file:
        if (manifest := archive.read_manifest(file)).identity != target.identity:
            remedy = "Restore toyforge.lock with git, or delete its `published` and publish again."
            raise ToolchainError(f"{location} is not the toolchain that the lock describes", remedy)
        target.require_version(manifest.version)
        console.say(f"Importing the pinned toolchain from {workspace.settings.toolchain_store}")
        return install_archive(workspace, file, prefix, manifest)


@contextmanager
def _verified(workspace: Workspace, location: str, sha256: str) -> Iterator[Path]:
    """Yield a local file that has the lock's hash. The caller holds the downloads, and this one goes after use."""
    if file := download.local_path(location):
        if not file.is_file():
            raise network.NotFoundError(f"the store has no {location}")
        _require_hash(location, sha256_of(file), sha256)
        yield file
        return
    file = _downloads(workspace) / sha256
    _require_hash(location, download.complete(file, sha256, lambda part: download.download(location, part)), sha256)
    yield file
    file.unlink()


def _require_hash(location: str, actual: str, expected: str) -> None:
    if actual != expected:
        raise ChecksumError(
            f"{location} does not have the SHA-256 that the lock records",
            "Nothing was installed. Whoever has the toolchain can run `toyforge toolchain-publish` again. "
            + _WITHOUT_THE_STORE,
            f"It has {actual}, not {expected}.",
        )


def _put(packed: Path, location: str) -> None:
    if not (path := download.local_path(location)):
        download.upload(packed, location)
        return
    if not path.parents[1].is_dir():
        raise UsageError(
            f"there is no folder {path.parents[1]}", "Check `toolchain_store`, and that its disk is mounted."
        )
    with replacing(path) as draft, draft.open("wb") as file, packed.open("rb") as source:
        shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())


def _record(workspace: Workspace, published: Published) -> None:
    with changing_lock(workspace):
        lock = read_lock(workspace)
        entry = lock.platforms.get(host_platform())
        if not entry or target_of(workspace, load_pins(workspace), lock, entry).identity != published.identity:
            raise ToolchainError(f"{workspace.lock_file} changed while publishing", "Run this again.")
        write_lock(workspace, lock.with_entry(host_platform(), replace(entry, published=published)))
