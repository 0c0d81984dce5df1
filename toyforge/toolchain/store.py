"""The installed toolchains. One is filled in a staging folder, and appears by a rename once it is verified."""

import shutil
from collections.abc import Callable
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import locked
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import MANIFEST_NAME, Manifest, Toolchain, open_prefix

Fill = Callable[[Path], Manifest]
"""Makes a toolchain in the empty folder that it is given."""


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
        manifests = sorted(self.folder.glob(f"*/{MANIFEST_NAME}"), key=lambda path: -path.stat().st_mtime_ns)
        return [open_prefix(path.parent) for path in manifests]

    def get(self, toolchain_id: str) -> Toolchain | None:
        prefix = self.folder / toolchain_id
        return open_prefix(prefix) if (prefix / MANIFEST_NAME).is_file() else None

    def install(self, toolchain_id: str, fill: Fill) -> Toolchain:
        """Make the toolchain, unless another run gets there first."""
        staging = self._staging(toolchain_id)
        with locked(staging, f"installing {toolchain_id}"):
            if not self.get(toolchain_id):
                fill_and_verify(self._workspace, staging / "prefix", fill)
                (staging / "prefix").rename(self.folder / toolchain_id)
            # A name that several toolchains share means the one that was asked for last.
            (self.folder / toolchain_id / MANIFEST_NAME).touch()
            shutil.rmtree(staging)
        return open_prefix(self.folder / toolchain_id)

    def scratch(self, toolchain_id: str) -> Path:
        """Return a folder for `fill` that outlasts a failed attempt, and goes with the one that succeeds."""
        return self._staging(toolchain_id) / "scratch"

    def remove(self, toolchain: Toolchain) -> None:
        staging = self._staging(toolchain.prefix.name)
        with locked(staging, f"installing {toolchain.prefix.name}"):
            # Out of sight first: a removal that is cut short must not leave half a toolchain.
            shutil.rmtree(staging / "prefix", ignore_errors=True)
            toolchain.prefix.rename(staging / "prefix")
            shutil.rmtree(staging)

    def _staging(self, toolchain_id: str) -> Path:
        return self.folder / ".staging" / toolchain_id
