"""Installs a toolchain into a folder of the user's choice, outside the cache."""

import shutil
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.files import locked
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import MANIFEST_NAME, Toolchain, open_prefix
from toyforge.toolchain.store import Fill, Store, fill_and_verify

_STAGING = ".toyforge-staging"


def _find_at(prefix: Path, toolchain_id: str) -> Toolchain | None:
    """Return the toolchain if `prefix` holds it, None if `prefix` is free for it, and refuse anything else."""
    if (prefix / MANIFEST_NAME).is_file():
        if (present := open_prefix(prefix)).manifest.id == toolchain_id:
            return present
        raise UsageError(
            f"{prefix} already holds {present.manifest.id}", "Remove it yourself, or choose another folder."
        )
    is_being_moved_in = (prefix / _STAGING / MANIFEST_NAME).exists()
    if prefix.exists() and not is_being_moved_in and any(path.name != _STAGING for path in prefix.iterdir()):
        raise UsageError(f"{prefix} is not empty", "Choose an empty or new folder.")
    return None


def install_in(workspace: Workspace, prefix: Path | None, toolchain_id: str, fill: Fill) -> Toolchain:
    """Install into `prefix`, or without one into the cache."""
    return (
        _install_at(workspace, prefix, toolchain_id, fill) if prefix else Store(workspace).install(toolchain_id, fill)
    )


def _install_at(workspace: Workspace, prefix: Path, toolchain_id: str, fill: Fill) -> Toolchain:
    """Stages inside `prefix`, whose parent may be closed to us, as /opt is. The manifest moves last."""
    with locked(prefix, f"installing into {prefix}"):
        staging = prefix / _STAGING
        if not _find_at(prefix, toolchain_id):
            if not (staging / MANIFEST_NAME).exists():
                fill_and_verify(workspace, staging, fill)
            for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST_NAME):
                path.rename(prefix / path.name)
        shutil.rmtree(staging, ignore_errors=True)
    # What a killed run had staged may have been another toolchain.
    return _find_at(prefix, toolchain_id) or open_prefix(prefix)
