"""Where things are: the user's folder, toyforge's own data, and the cache that workspaces share."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from toyforge.base import detection, machine, settings
from toyforge.base.locations import DATA, IS_INSTALLED, cache_folder, is_checkout
from toyforge.base.paths import require_buildable
from toyforge.base.settings import ProjectSettings, Settings

_MEMORY_PER_TOY_JOB = 800_000_000
_MEMORY_PER_PROJECT_JOB = 2_000_000_000


@dataclass(frozen=True)
class Workspace:
    root: Path
    """Holds build/ and the settings file."""
    data: Path
    """toyforge's own CMakeLists.txt, toy/, llvm/ and examples/: a checkout, or a wheel's read-only copy."""
    cache: Path
    settings: Settings
    settings_above: Path | None = None
    """For a project that has no settings file: that of a folder above it."""

    @property
    def source(self) -> Path:
        """The folder of the CMakeLists.txt that is built: a user's project's, or else Toy's."""
        return Path(os.path.normpath(self.root / self.settings.project.source)) if self.settings.project else self.data

    @property
    def build(self) -> Path:
        """Some projects have a script named `build`."""
        return self.root / ("toyforge-build" if (self.root / "build").is_file() else "build")

    @property
    def toy(self) -> Path:
        return self.data / "toy"

    @property
    def llvm(self) -> Path:
        return self.data / "llvm"

    @property
    def settings_file(self) -> Path:
        return self.settings_above or self.root / settings.FILE_NAME

    @property
    def jobs(self) -> int:
        memory = _MEMORY_PER_PROJECT_JOB if self.settings.project else _MEMORY_PER_TOY_JOB
        return self.settings.jobs or machine.jobs_for(memory)

    def require_buildable(self) -> None:
        """Refuse, before any tool starts, a folder that the tools would misread."""
        for folder in dict.fromkeys((self.root, self.build, self.source, self.data)):
            require_buildable(folder, "the folder", "Move or rename it.")
        require_buildable(Path(sys.executable), "Python", "Use an environment at another path; TOY_VENV moves ./inv's.")
        require_buildable(self.cache, "the cache", "Point TOYFORGE_HOME at another folder.", holds_tools=True)

    def with_settings(self, **changes: object) -> "Workspace":
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))


def open_workspace(**flags: object) -> Workspace:
    """Find Toy's workspace around the current folder, and load its settings under `flags`."""
    marked = (place for place in _marked_folders() if is_checkout(place) or not _declares_project(place))
    root = next(marked, Path.cwd() if IS_INSTALLED else DATA)
    loaded = settings.load(root / settings.FILE_NAME, os.environ, flags)
    return Workspace(root, _data_for(root), cache_folder(loaded.home), loaded).with_settings(project=None)


def open_project(**flags: object) -> Workspace | None:
    """Open the user's project around the current folder, if there is one."""
    return _open_project_at(root, flags) if (root := find_project()) else None


def open_project_here() -> Workspace:
    """Open the project around the current folder, or else the folder itself as one that is yet to be."""
    root = find_project() or next(filter(is_checkout, _marked_folders()), Path.cwd())
    return _open_project_at(root, {})


def _open_project_at(root: Path, flags: dict[str, object]) -> Workspace:
    above = next(_marked_folders(), root)
    loaded = settings.load(above / settings.FILE_NAME, os.environ, flags)
    workspace = Workspace(root, _data_for(root), cache_folder(loaded.home), loaded)
    if above != root and (above / settings.FILE_NAME).is_file():
        workspace = replace(workspace, settings_above=above / settings.FILE_NAME)
    return workspace.with_settings(project=loaded.project or ProjectSettings())


def find_project() -> Path | None:
    """Return the folder whose settings have `project:`, or else the top of the CMake project around the current one.

    Of several CMake projects, that is the nearest that plainly looks for MLIR, or else the outermost in the repository.
    """
    marked = next(_marked_folders(), None)
    if marked and not is_checkout(marked) and _declares_project(marked):
        return marked
    places = [place for place in _folders_up_to(marked) if not is_checkout(place)]
    ends = (count for count, place in enumerate(places, 1) if (place / ".git").exists())
    outermost = filter(detection.starts_a_cmake_project, reversed(places[: next(ends, None)]))
    return next(filter(detection.looks_for_mlir, places), None) or next(outermost, None)


def require_no_other_project() -> None:
    """Call this where `find_project` has found none, before Toy is built without having been named."""
    places = list(_folders_up_to(next(_marked_folders(), None)))
    if not is_checkout(places[-1]):
        detection.refuse_unbuildable_project(places)


def _folders_up_to(last: Path | None) -> Iterator[Path]:
    for place in (Path.cwd(), *Path.cwd().parents):
        yield place
        if place == last:
            break


def _marked_folders() -> Iterator[Path]:
    """Yield the checkouts and the folders with a settings file, from the current folder upwards."""
    places = (Path.cwd(), *Path.cwd().parents)
    return (place for place in places if is_checkout(place) or (place / settings.FILE_NAME).is_file())


def _declares_project(folder: Path) -> bool:
    return settings.declares_project(folder / settings.FILE_NAME)


def _data_for(root: Path) -> Path:
    return root if is_checkout(root) else DATA
