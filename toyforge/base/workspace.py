"""Where things are: the user's folder, toyforge's own data, and the cache that workspaces share."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from toyforge.base import machine, settings
from toyforge.base.errors import UsageError
from toyforge.base.files import nearest_existing
from toyforge.base.paths import absolute, require_buildable
from toyforge.base.settings import Settings

PACKAGE = Path(__file__).resolve().parent.parent
_MEMORY_PER_TOY_JOB = 800_000_000


@dataclass(frozen=True)
class Workspace:
    root: Path
    """Holds build/ and the settings file."""
    project: Path
    """The released name of `data`."""
    cache: Path
    settings: Settings

    @property
    def data(self) -> Path:
        """toyforge's own CMakeLists.txt, toy/, llvm/ and examples/: a checkout, or a wheel's read-only copy."""
        return self.project

    @property
    def source(self) -> Path:
        """The folder of the CMakeLists.txt that is built."""
        return self.data

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def toy(self) -> Path:
        return self.data / "toy"

    @property
    def llvm(self) -> Path:
        return self.data / "llvm"

    @property
    def settings_file(self) -> Path:
        return self.root / settings.FILE_NAME

    @property
    def jobs(self) -> int:
        return self.settings.jobs or machine.jobs_for(_MEMORY_PER_TOY_JOB)

    def require_buildable(self) -> None:
        """Refuse, before any tool starts, a folder that the tools would misread."""
        for folder in dict.fromkeys((self.root, self.build, self.source, self.data)):
            require_buildable(folder, "the folder", "Move or rename it.")
        require_buildable(Path(sys.executable), "Python", "Use an environment at another path; TOY_VENV moves ./inv's.")
        require_buildable(self.cache, "the cache", "Point TOYFORGE_HOME at another folder.", holds_tools=True)

    def with_settings(self, **changes: object) -> "Workspace":
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))


def open_workspace(**flags: object) -> Workspace:
    """Find the workspace around the current folder, and load its settings under `flags`."""
    here = Path.cwd()
    bundled = PACKAGE / "data"
    own_data = bundled if bundled.is_dir() else PACKAGE.parent
    root = next(
        (place for place in (here, *here.parents) if _is_checkout(place) or (place / settings.FILE_NAME).is_file()),
        here if bundled.is_dir() else own_data,
    )
    loaded = settings.load(root / settings.FILE_NAME, os.environ, flags)
    return Workspace(root, root if _is_checkout(root) else own_data, _cache_folder(loaded), loaded)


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


def _is_checkout(folder: Path) -> bool:
    return (folder / "llvm" / "toolchains.yaml").is_file()


def _cache_folder(loaded: Settings) -> Path:
    return absolute(loaded.home) if loaded.home else _default_cache()


def _default_cache() -> Path:
    import platformdirs

    try:
        return absolute(platformdirs.user_cache_path("toyforge"))
    except (RuntimeError, UsageError):
        remedy = "Set HOME, or name a folder that you can write in TOYFORGE_HOME."
        raise UsageError("HOME is not set, so there is no place for toyforge's cache", remedy) from None
