"""Installs a toolchain into the cache, or into a folder of the user's choice."""

import shutil
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.file_locks import LOCK_NAME, locked
from toyforge.base.paths import require_buildable
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import MANIFEST_NAME, Toolchain, open_prefix, read_manifest, require_usable_prefix
from toyforge.toolchain.store import Fill, IsIntact, Store, fill_and_verify

_STAGING = ".toyforge-staging"


def install_in(
    workspace: Workspace, prefix: Path | None, toolchain_id: str, fill: Fill, is_intact: IsIntact | None = None
) -> Toolchain:
    """Install into `prefix`, or without one into the cache. A damaged copy that is there is repaired."""
    require_buildable(workspace.cache, "the cache", "Point TOYFORGE_HOME at another folder.", holds_tools=True)
    if not prefix:
        return Store(workspace).install(toolchain_id, fill, is_intact)
    require_usable_prefix(prefix)
    _holds(prefix, toolchain_id)
    # Stages inside `prefix`, whose parent may be closed to us, as /opt is.
    staging = prefix / _STAGING
    with locked(prefix, f"installing into {prefix}"):
        # A killed run may have moved in half of what it had staged, and that may be another toolchain.
        if (staging / MANIFEST_NAME).exists():
            _move_in(staging, prefix)
        if not _holds(prefix, toolchain_id) or (is_intact and not is_intact(prefix)):
            if (prefix / MANIFEST_NAME).exists():
                console.say(f"Repairing {prefix}")
            fill_and_verify(workspace, staging, fill)
            _move_in(staging, prefix)
        shutil.rmtree(staging, ignore_errors=True)
    return open_prefix(prefix)


def _holds(prefix: Path, toolchain_id: str) -> bool:
    """Say whether `prefix` holds the toolchain. Refuse a folder that is neither free for it nor toyforge's."""
    if manifest := read_manifest(prefix):
        if manifest.id != toolchain_id:
            raise UsageError(f"{prefix} already holds {manifest.id}", "Remove it yourself, or choose another folder.")
        return True
    is_ours = (prefix / MANIFEST_NAME).exists() or (prefix / _STAGING / MANIFEST_NAME).exists()
    if prefix.exists() and not is_ours and any(path.name not in (_STAGING, LOCK_NAME) for path in prefix.iterdir()):
        raise UsageError(f"{prefix} is not empty", "Choose an empty or new folder.")
    return False


def _move_in(source: Path, target: Path) -> None:
    """Move a folder's contents into another, the manifest last. Files that only `target` has stay."""
    for path in sorted(source.iterdir(), key=lambda path: path.name == MANIFEST_NAME):
        place = target / path.name
        if all(each.is_dir() and not each.is_symlink() for each in (path, place)):
            _move_in(path, place)
        else:
            path.replace(place)
