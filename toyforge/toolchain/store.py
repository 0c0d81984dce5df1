"""The installed toolchains. One is filled in a staging folder, and appears by a rename once it is verified."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.errors import LaterFormatError
from toyforge.base.file_locks import locked, remove_if_idle, temporary_folder
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import MANIFEST_NAME, Manifest, Toolchain, open_prefix, read_manifest, toolchain_id

Fill = Callable[[Path], Manifest]
"""Makes a toolchain in the empty folder that it is given."""

IsIntact = Callable[[Path], bool]
"""Says whether a toolchain that is already installed can stay as it is."""

ID_PATTERN = r"\w[\w.-]*-[0-9a-f]{12}"
_DISCARDED = ".discarded-"


def fill_and_verify(workspace: Workspace, draft: Path, fill: Fill) -> None:
    """Leave a verified toolchain with its manifest in `draft`, or nothing."""
    from toyforge.toolchain.probes.verify import require_basics

    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        manifest = fill(draft)
        require_basics(workspace, Toolchain(draft, manifest))
        documents.write_json(draft / MANIFEST_NAME, manifest)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.folder = workspace.cache / "toolchains"

    def installed(self) -> list[Toolchain]:
        """Return every toolchain, the most recently installed first."""
        found = [Toolchain(prefix, manifest) for prefix, manifest in self._manifests().items() if manifest]
        return sorted(found, key=lambda toolchain: -(toolchain.prefix / MANIFEST_NAME).stat().st_mtime_ns)

    def damaged(self) -> list[Path]:
        """Return the folders of the toolchains that have lost their manifest."""
        lost = (prefix for prefix, manifest in self._manifests().items() if not manifest)
        return [prefix for prefix in lost if re.fullmatch(ID_PATTERN, prefix.name) and not prefix.is_symlink()]

    def get(self, toolchain_id: str) -> Toolchain | None:
        prefix = self.folder / toolchain_id
        manifest = read_manifest(prefix)
        return Toolchain(prefix, manifest) if manifest else None

    def with_identity(self, identity: str) -> Toolchain | None:
        """Return the toolchain that was made from these inputs, under whichever name."""
        found = (self.get(prefix.name) for prefix in sorted(self.folder.glob(toolchain_id("[!.]*", identity))))
        return next((each for each in found if each and each.manifest.identity == identity), None)

    def install(self, toolchain_id: str, fill: Fill, is_intact: IsIntact | None = None) -> Toolchain:
        """Make the toolchain, unless another run gets there first. It takes the place of a damaged one."""
        prefix, staging = self.folder / toolchain_id, self._staging(toolchain_id)
        self._sweep()
        with locked(staging, f"installing {toolchain_id}"):
            if not self.get(toolchain_id) or (is_intact and not is_intact(prefix)):
                if prefix.exists():
                    console.say(f"Repairing {prefix}")
                fill_and_verify(self._workspace, staging / "prefix", fill)
                self._discard(prefix)
                (staging / "prefix").rename(prefix)
            # A name that several toolchains share means the one that was asked for last.
            (prefix / MANIFEST_NAME).touch()
        remove_if_idle(staging)
        return open_prefix(prefix)

    def scratch(self, toolchain_id: str) -> Path:
        """Return a folder for `fill` that outlasts a failed attempt, and goes with the one that succeeds."""
        return self._staging(toolchain_id) / "scratch"

    def remove(self, toolchain: Toolchain) -> None:
        self.remove_folder(toolchain.prefix)

    def remove_folder(self, prefix: Path) -> None:
        staging = self._staging(prefix.name)
        self._sweep()
        with locked(staging, f"installing {prefix.name}"):
            self._discard(prefix)
        remove_if_idle(staging)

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
