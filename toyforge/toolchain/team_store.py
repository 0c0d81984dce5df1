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
from toyforge.toolchain import archive
from toyforge.toolchain.lock import Published
from toyforge.toolchain.model import Toolchain, host_platform
from toyforge.toolchain.parts.folders import made_for
from toyforge.toolchain.project_pin import ProjectPin

_WITHOUT_THE_STORE = "`toyforge llvm-build --no-fetch` builds a pinned source without the store."


class TeamStore:
    """The store of one project, for the toolchain that its lock gives this machine."""

    def __init__(self, pin: ProjectPin) -> None:
        if not pin.team_store:
            remedy = f"Name a folder or a URL as `toolchain_store:` in {pin.settings_file}."
            raise UsageError("there is no store to publish to", remedy)
        self._pin = pin
        self._address = pin.team_store
        self._lock = pin.lock_for_host()
        self._downloads = pin.site.downloads

    def fetch(self, prefix: Path | None) -> Toolchain | None:
        """Import the published toolchain. Return None if it is not in the store."""
        if not (published := self._published()):
            lock_name = self._pin.lock_file.name
            if self._lock.entry.published:
                cause = f"what {lock_name} has as published is another toolchain, and is not used"
                console.warn(f"{cause}; `toyforge toolchain-publish` replaces it")
            elif not self._pin.is_release:
                console.say(f"{lock_name} records no published toolchain for {host_platform()}")
            return None
        location = self._location(published)
        try:
            with locked(self._downloads, "downloading"):
                # The run that we waited for may have fetched the same.
                installed = None if prefix else self._pin.installed()
                return installed or self._import(published, prefix)
        except network.NotFoundError as error:
            console.warn(f"the store has no {location}" + (f"; {error.doubt}" if error.doubt else ""))
            return None
        except DownloadError as error:
            error.remedy += f" TOYFORGE_TOOLCHAIN_STORE takes the address with a password. {_WITHOUT_THE_STORE}"
            raise

    def publish(self, toolchain: Toolchain) -> tuple[str, bool]:
        """Put the toolchain in the store, and its hash in the lock. Return where it is, and whether it was sent now.

        One that is there is sent again if more of its parts have been made, and then keeps those that it had.
        """
        site = self._pin.site
        if published := self._published():
            try:
                with locked(self._downloads, "downloading"), self._verified(published) as earlier:
                    theirs, ours = archive.parts_in(earlier), made_for(site.cache, toolchain).keys()
                    if ours <= theirs:
                        return self._location(published), False
                    if theirs - ours:
                        toolchain = archive.install_archive(site, earlier, None)
            except (network.NotFoundError, ChecksumError) as error:
                console.warn(f"{error.cause}; publishing it again")
        parts = made_for(site.cache, toolchain)
        with temporary_folder(writable_cache(site.cache), "toyforge-scratch-") as scratch:
            with (packed := scratch / "toolchain.tar.zst").open("w+b") as file:
                archive.write_archive(toolchain, file, parts)
            published = Published(toolchain.manifest.identity, sha256_of(packed))
            location = self._location(published)
            with_parts = f" with {', '.join(parts)}" if parts else ""
            console.say(f"Publishing {toolchain}{with_parts}, {console.size(packed.stat().st_size)}")
            _put(packed, location)
        self._record(published)
        return location, True

    def _published(self) -> Published | None:
        published = self._lock.entry.published
        return published if published and published.identity == self._lock.identity else None

    def _location(self, published: Published) -> str:
        """Two builds of one identity may differ in their bytes. With its hash in the name, each keeps its file."""
        name = f"toyforge-{host_platform()}-{published.identity[:16]}-{published.sha256[:16]}.tar.zst"
        if folder := download.local_path(self._address):
            return str(folder / name)
        return network.url_under(network.checked_url(self._address, "the setting toolchain_store"), name)

    def _import(self, published: Published, prefix: Path | None) -> Toolchain:
        with self._verified(published) as file:
            if (manifest := archive.read_manifest(file)).identity != published.identity:
                remedy = "Restore toyforge.lock with git, or delete its `published` and publish again."
                raise ToolchainError(
                    f"{self._location(published)} is not the toolchain that the lock describes", remedy
                )
            self._pin.require_version(manifest.version)
            console.say(f"Importing the pinned toolchain from {self._address}")
            return archive.install_archive(self._pin.site, file, prefix, manifest)

    @contextmanager
    def _verified(self, published: Published) -> Iterator[Path]:
        """Yield a local file that has the lock's hash. The caller holds the downloads, and this one goes after use."""
        location, sha256 = self._location(published), published.sha256
        if file := download.local_path(location):
            if not file.is_file():
                raise network.NotFoundError(f"the store has no {location}")
            _require_hash(location, sha256_of(file), sha256)
            yield file
            return
        file = self._downloads / sha256
        _require_hash(location, download.complete(file, sha256, lambda part: download.download(location, part)), sha256)
        yield file
        file.unlink()

    def _record(self, published: Published) -> None:
        with self._pin.changing_lock():
            lock = self._pin.read_lock()
            if not lock.covers_host or lock.identity != published.identity:
                raise ToolchainError(f"{self._pin.lock_file} changed while publishing", "Run this again.")
            self._pin.write_lock(lock.with_entry(host_platform(), replace(lock.entry, published=published)))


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
