"""Where things are: the user's folder, the project's sources, and the cache that workspaces share."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from toyforge.base import machine, settings
from toyforge.base.settings import Settings

PACKAGE = Path(__file__).resolve().parent.parent
_MEMORY_PER_TOY_JOB = 800_000_000


@dataclass(frozen=True)
class Workspace:
    root: Path
    """Holds build/ and the settings file."""
    project: Path
    """Holds CMakeLists.txt, toy/, llvm/ and examples/: `root` in a checkout, read-only package data otherwise."""
    cache: Path
    settings: Settings

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def toy(self) -> Path:
        return self.project / "toy"

    @property
    def llvm(self) -> Path:
        return self.project / "llvm"

    @property
    def settings_file(self) -> Path:
        return self.root / settings.FILE_NAME

    @property
    def jobs(self) -> int:
        return self.settings.jobs or machine.jobs_for(_MEMORY_PER_TOY_JOB)

    def with_settings(self, **changes: object) -> "Workspace":
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))


def open_workspace(**flags: object) -> Workspace:
    """Find the workspace around the current folder, and load its settings under `flags`."""
    here = Path.cwd()
    bundled = PACKAGE / "project"
    own_project = bundled if bundled.is_dir() else PACKAGE.parent
    root = next(
        (place for place in (here, *here.parents) if _is_checkout(place) or (place / settings.FILE_NAME).is_file()),
        here if bundled.is_dir() else own_project,
    )
    loaded = settings.load(root / settings.FILE_NAME, os.environ, flags)
    return Workspace(root, root if _is_checkout(root) else own_project, _cache_folder(loaded), loaded)


def _is_checkout(folder: Path) -> bool:
    return (folder / "llvm" / "toolchains.yaml").is_file()


def _cache_folder(loaded: Settings) -> Path:
    if loaded.home:
        return Path(loaded.home).expanduser().resolve()
    import platformdirs

    return platformdirs.user_cache_path("toyforge").resolve()
