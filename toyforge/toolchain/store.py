"""The installed toolchains. One is filled in a staging folder, and appears by a rename once it is verified."""

import shutil
from collections.abc import Callable
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import locked
from toyforge.toolchain.model import MANIFEST_NAME, Manifest, Toolchain, open_prefix
from toyforge.toolchain.smoke import check_usable


class Store:
    def __init__(self, cache: Path) -> None:
        self.folder = cache / "toolchains"

    def installed(self) -> list[Toolchain]:
        """Return every toolchain, the most recently installed first."""
        manifests = sorted(self.folder.glob(f"*/{MANIFEST_NAME}"), key=lambda path: -path.stat().st_mtime_ns)
        return [open_prefix(path.parent) for path in manifests]

    def get(self, toolchain_id: str) -> Toolchain | None:
        prefix = self.folder / toolchain_id
        return open_prefix(prefix) if (prefix / MANIFEST_NAME).is_file() else None

    def install(self, toolchain_id: str, fill: Callable[[Path], Manifest]) -> Toolchain:
        """Have `fill` make the toolchain in an empty folder, unless another run gets there first."""
        staging = self._staging(toolchain_id)
        with locked(staging, f"installing {toolchain_id}"):
            if not self.get(toolchain_id):
                draft = staging / "prefix"
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    manifest = fill(draft)
                    check_usable(Toolchain(draft, manifest))
                    documents.write_json(draft / MANIFEST_NAME, manifest)
                    draft.rename(self.folder / toolchain_id)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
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
