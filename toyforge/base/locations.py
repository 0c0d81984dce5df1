"""Where toyforge's own code and data are, and the cache that all of a user's projects share."""

import os
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.files import nearest_existing
from toyforge.base.paths import absolute, require_buildable

PACKAGE = Path(__file__).resolve().parent.parent
IS_INSTALLED = (PACKAGE / "data").is_dir()
DATA = PACKAGE / "data" if IS_INSTALLED else PACKAGE.parent
"""Holds the files that are not Python, such as llvm/ and the Dockerfile. A wheel's copy is read-only."""


def is_checkout(folder: Path) -> bool:
    return (folder / "llvm" / "toolchains.yaml").is_file()


def cache_folder(home: str | None) -> Path:
    """`home` is the setting of that name."""
    return absolute(home) if home else _default_cache()


def writable_cache(cache: Path, name: str = "") -> Path:
    """Return `cache`/`name` if it is this user's to write, and the same place in the user's own cache otherwise.

    So a cache that an administrator filled with toolchains serves every user of a machine.
    """
    folder = cache / name
    is_anothers = bool(name) and folder.exists() and folder.stat().st_uid != os.geteuid()
    if not is_anothers and os.access(nearest_existing(folder), os.W_OK):
        return folder
    own = _default_cache() / name
    require_buildable(own, "your own cache", "Point XDG_CACHE_HOME at another folder.", holds_tools=True)
    return own


def _default_cache() -> Path:
    import platformdirs

    try:
        return absolute(platformdirs.user_cache_path("toyforge"))
    except (RuntimeError, UsageError):
        remedy = "Set HOME, or name a folder that you can write in TOYFORGE_HOME."
        raise UsageError("HOME is not set, so there is no place for toyforge's cache", remedy) from None
