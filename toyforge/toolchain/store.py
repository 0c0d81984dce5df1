"""The installed toolchains. One is filled in a staging folder, and appears by a rename once it is verified."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.errors import LaterFormatError, UsageError
from toyforge.base.file_locks import LOCK_NAME, locked, remove_if_idle, temporary_folder
from toyforge.base.files import move_contents
from toyforge.base.paths import require_buildable
from toyforge.toolchain.model import (
    MANIFEST_NAME,
    Manifest,
    Toolchain,
    open_prefix,
    read_manifest,
    require_usable_prefix,
    toolchain_id,
)
from toyforge.toolchain.site import Site

Fill = Callable[[Path], Manifest]
"""Makes a toolchain in the empty folder that it is given."""

IsIntact = Callable[[Path], bool]
"""Says whether a toolchain that is already installed can stay as it is."""

ID_PATTERN = r"\w[\w.-]*-[0-9a-f]{12}"
_DISCARDED = ".discarded-"
_STAGING_IN_PREFIX = ".toyforge-staging"


class Store:
    """The toolchains in the cache. It also installs into a folder of the user's, in the same steps."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.folder = site.cache / "toolchains"

    def installed(self) -> list[Toolchain]:
        """Return every toolchain, the most recently installed first."""
        found = [Toolchain(prefix, manifest) for prefix, manifest in self._manifests().items() if manifest]
        return sorted(found, key=lambda toolchain: -(toolchain.prefix / MANIFEST_NAME).stat().st_mtime_ns)

    def damaged(self) -> list[Path]:
        """Return the folders of the toolchains that have lost their manifest."""
        lost = (prefix for prefix, manifest in self._manifests().items() if not manifest)
        return [prefix for prefix in lost if re.fullmatch(ID_PATTERN, prefix.name) and not prefix.is_symlink()]

    def newest_named(self, name: str) -> Toolchain | None:
        """Return the toolchain with this id, or of those with this name the one that was installed last."""
        for toolchain in self.installed():
            if name.lower() in (toolchain.manifest.name.lower(), toolchain.manifest.id.lower()):
                return toolchain
        return None

    def get(self, toolchain_id: str) -> Toolchain | None:
        prefix = self.folder / toolchain_id
        manifest = read_manifest(prefix)
        return Toolchain(prefix, manifest) if manifest else None

    def with_identity(self, identity: str) -> Toolchain | None:
        """Return the toolchain that was made from these inputs, under whichever name."""
        found = (self.get(prefix.name) for prefix in sorted(self.folder.glob(toolchain_id("[!.]*", identity))))
        return next((each for each in found if each and each.manifest.identity == identity), None)

    def install(
        self, toolchain_id: str, fill: Fill, prefix: Path | None = None, is_intact: IsIntact | None = None
    ) -> Toolchain:
        """Make the toolchain in `prefix` or else in the cache, unless it is there. A damaged copy is repaired."""
        require_buildable(self._site.cache, "the cache", "Point TOYFORGE_HOME at another folder.", holds_tools=True)
        if prefix:
            return self._install_in(prefix, toolchain_id, fill, is_intact)
        return self._install_in_cache(toolchain_id, fill, is_intact)

    def scratch(self, toolchain_id: str) -> Path:
        """Return a folder for `fill` that outlasts a failed attempt, and goes with the one that succeeds."""
        return self._staging(toolchain_id) / "scratch"

    def remove(self, prefix: Path) -> None:
        staging = self._staging(prefix.name)
        self._sweep()
        with locked(staging, f"installing {prefix.name}"):
            self._discard(prefix)
        remove_if_idle(staging)

    def _install_in_cache(self, toolchain_id: str, fill: Fill, is_intact: IsIntact | None) -> Toolchain:
        prefix, staging = self.folder / toolchain_id, self._staging(toolchain_id)
        self._sweep()
        with locked(staging, f"installing {toolchain_id}"):
            if not self.get(toolchain_id) or (is_intact and not is_intact(prefix)):
                if prefix.exists():
                    console.say(f"Repairing {prefix}")
                self._fill_and_verify(staging / "prefix", toolchain_id, fill)
                self._discard(prefix)
                (staging / "prefix").rename(prefix)
            # A name that several toolchains share means the one that was asked for last.
            (prefix / MANIFEST_NAME).touch()
        remove_if_idle(staging)
        return open_prefix(prefix)

    def _install_in(self, prefix: Path, toolchain_id: str, fill: Fill, is_intact: IsIntact | None) -> Toolchain:
        require_usable_prefix(prefix)
        _holds(prefix, toolchain_id)
        # Stages inside `prefix`, whose parent may be closed to us, as /opt is.
        staging = prefix / _STAGING_IN_PREFIX
        with locked(prefix, f"installing into {prefix}"):
            # A killed run may have moved in half of what it had staged, and that may be another toolchain.
            if (staging / MANIFEST_NAME).exists():
                move_contents(staging, prefix, last=MANIFEST_NAME)
            if not _holds(prefix, toolchain_id) or (is_intact and not is_intact(prefix)):
                if (prefix / MANIFEST_NAME).exists():
                    console.say(f"Repairing {prefix}")
                self._fill_and_verify(staging, toolchain_id, fill)
                move_contents(staging, prefix, last=MANIFEST_NAME)
            shutil.rmtree(staging, ignore_errors=True)
        return open_prefix(prefix)

    def _fill_and_verify(self, draft: Path, toolchain_id: str, fill: Fill) -> None:
        """Leave a verified toolchain with its manifest in `draft`, or nothing."""
        from concurrent.futures import ThreadPoolExecutor

        from toyforge.toolchain.probes import require_basics

        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            manifest = fill(draft)
            # Each of these two takes seconds, and one core.
            with ThreadPoolExecutor() as meanwhile:
                meanwhile.submit(shutil.rmtree, self.scratch(toolchain_id), ignore_errors=True)
                require_basics(self._site, Toolchain(draft, manifest))
            documents.write_json(draft / MANIFEST_NAME, manifest)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise

    def _discard(self, prefix: Path) -> None:
        """Move it out of sight first: a removal that is cut short must not leave half a toolchain."""
        with temporary_folder(self.folder, _DISCARDED) as trash, suppress(FileNotFoundError):
            prefix.rename(trash / "prefix")

    def _sweep(self) -> None:
        """Remove what killed runs left, but for the downloads that a later install can go on with."""
        for staging in self.folder.glob(".staging/*"):
            if re.fullmatch(ID_PATTERN, staging.name) and not (staging / "scratch").exists():
                remove_if_idle(staging)

    def _manifests(self) -> dict[Path, Manifest | None]:
        manifests = {}
        for prefix in sorted(self.folder.glob("[!.]*/")):
            try:
                manifests[prefix] = read_manifest(prefix)
            except LaterFormatError as error:
                console.warn(error.cause)
        return manifests

    def _staging(self, toolchain_id: str) -> Path:
        return self.folder / ".staging" / toolchain_id


def _holds(prefix: Path, toolchain_id: str) -> bool:
    """Say whether `prefix` holds the toolchain. Refuse a folder that is neither free for it nor toyforge's."""
    if manifest := read_manifest(prefix):
        if manifest.id != toolchain_id:
            raise UsageError(f"{prefix} already holds {manifest.id}", "Remove it yourself, or choose another folder.")
        return True
    is_ours = (prefix / MANIFEST_NAME).exists() or (prefix / _STAGING_IN_PREFIX / MANIFEST_NAME).exists()
    names = {path.name for path in prefix.iterdir()} if prefix.exists() else set()
    if not is_ours and names - {_STAGING_IN_PREFIX, LOCK_NAME}:
        raise UsageError(f"{prefix} is not empty", "Choose an empty or new folder.")
    return False
