"""Finds the project and the settings around the current folder."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

from toyforge.base import settings
from toyforge.base.errors import UsageError
from toyforge.base.locations import DATA, IS_INSTALLED, cache_folder, is_checkout
from toyforge.project.workspace import Workspace

_CMAKE_FILES = ("CMakeLists.txt", "*.cmake", "[!.]*/CMakeLists.txt", "[!.]*/*.cmake", "cmake/*/**/*.cmake")
_TOP_OF_A_PROJECT = (".git", "README*", "LICENSE*")
_OTHER_BUILD_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "meson.build", "Makefile")


class Surroundings:
    """The folders from the current one upwards. Each settings file among them is read at most once."""

    def __init__(self) -> None:
        self._here = Path.cwd()
        upwards = (self._here, *self._here.parents)
        self._marked = [place for place in upwards if is_checkout(place) or (place / settings.FILE_NAME).is_file()]
        self._places = upwards[: upwards.index(self._marked[0]) + 1] if self._marked else upwards
        self._settings_in = cache(lambda folder: settings.read(folder / settings.FILE_NAME))

    @cached_property
    def project_root(self) -> Path | None:
        """The folder whose settings have `project:`, or else the top of the CMake project here, if there is one.

        Of several, that is the nearest that plainly looks for MLIR, or else the outermost in the repository.
        """
        if self._marked and self._declares_project(self._marked[0]):
            return self._marked[0]
        places = [place for place in self._places if not is_checkout(place)]
        ends = (count for count, place in enumerate(places, 1) if (place / ".git").exists())
        outermost = filter(_starts_a_cmake_project, reversed(places[: next(ends, None)]))
        return next(filter(_looks_for_mlir, places), None) or next(outermost, None)

    @property
    def root_to_pin(self) -> Path:
        """The project or the checkout here, or else the current folder as a project that is yet to be."""
        return self.project_root or next(filter(is_checkout, self._marked), self._here)

    def project_workspace(self, root: Path, flags: Mapping[str, object]) -> Workspace:
        has_settings = self._marked and (self._marked[0] / settings.FILE_NAME).is_file()
        return self._workspace(root, self._marked[0] if has_settings else root, flags)

    def own_workspace(self, flags: Mapping[str, object]) -> Workspace:
        """Return where toyforge works outside of a user's project."""
        candidates = (place for place in self._marked if not self._declares_project(place))
        root = next(candidates, self._here if IS_INSTALLED else DATA)
        return self._workspace(root, root, flags)

    def require_no_unbuildable_project(self) -> None:
        """Call this where there is no `project_root`, before anything else is built in its place."""
        if not is_checkout(self._places[-1]):
            _refuse_unbuildable_project(self._places)

    def _workspace(self, root: Path, settings_folder: Path, flags: Mapping[str, object]) -> Workspace:
        file = self._settings_in(settings_folder)
        merged = file.merged(os.environ, flags)
        return Workspace(root, root if is_checkout(root) else DATA, cache_folder(merged.home), merged, file.path)

    def _declares_project(self, folder: Path) -> bool:
        return not is_checkout(folder) and self._settings_in(folder).declares_project


def _looks_for_mlir(folder: Path) -> bool:
    """Say whether `folder` starts a CMake project that calls find_package(MLIR), there or one level down."""
    if not _calls(folder / "CMakeLists.txt", rb"project\s*\("):
        return False
    files = (path for pattern in _CMAKE_FILES for path in folder.glob(pattern))
    return any(_calls(path, rb'find_package\s*\(\s*"?MLIR\b') for path in files)


def _starts_a_cmake_project(folder: Path) -> bool:
    return _calls(folder / "CMakeLists.txt", rb"(project|cmake_minimum_required)\s*\(")


def _refuse_unbuildable_project(places: Iterable[Path]) -> None:
    """Refuse the nearest of these folders that holds a project, if that has a build which does not start with CMake."""
    top = next((place for place in places if any(any(place.glob(name)) for name in _TOP_OF_A_PROJECT)), None)
    if not top or top == Path.home():
        return
    for_toy = "To build Toy here, name a chapter with --chapter, or use `test-examples`."
    lists = (path for depth in (1, 2, 3) for path in sorted(top.glob("[!.]*/" * depth + "CMakeLists.txt")))
    # Toy's readable chapters are CMake projects too.
    inner = (path.parent for path in lists if path.relative_to(top).parts[0] not in ("build", "toyforge-build"))
    if folder := next(filter(_starts_a_cmake_project, inner), None):
        remedy = f"Run toyforge there, or name that folder under `project: source:` in {top / 'toyforge.yaml'}."
        raise UsageError(f"{top} has no CMakeLists.txt, and a CMake project starts in {folder}", f"{remedy} {for_toy}")
    if name := next((name for name in _OTHER_BUILD_FILES if (top / name).is_file()), None):
        raise UsageError(f"{top} has a {name} and no CMakeLists.txt, and toyforge builds only with CMake", for_toy)


def _calls(path: Path, call: bytes) -> bool:
    return path.is_file() and bool(re.search(rb"(?im)^[^#\n]*\b" + call, path.read_bytes()))
