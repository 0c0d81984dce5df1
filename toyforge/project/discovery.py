"""Finds the project and the settings around the current folder."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import msgspec

from toyforge.base import console, settings
from toyforge.base.errors import UsageError
from toyforge.base.locations import DATA, IS_INSTALLED, cache_folder, is_checkout
from toyforge.project import cmake_starts
from toyforge.project.workspace import Workspace

_TOP_OF_A_PROJECT = ("[Rr][Ee][Aa][Dd][Mm][Ee]*", "LICENSE*")
_FOR_TOY = "To build Toy here, name a chapter with --chapter, or use `test-examples`."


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

        Of several, that is the nearest that plainly uses LLVM, or else the outermost in the repository.
        If the repository's CMake code starts in one of its subfolders, it is the top of the repository.
        """
        if self._marked and self._declares_project(self._marked[0]):
            return self._marked[0]
        places = [place for place in self._places if not is_checkout(place)]
        ends = (count for count, place in enumerate(places, 1) if (place / ".git").exists())
        outermost = filter(cmake_starts.starts_a_project, reversed(places[: next(ends, None)]))
        around = next(filter(cmake_starts.plainly_uses_llvm, places), None) or next(outermost, None)
        return around or (self._top if len(self._starts_below) == 1 else None)

    @property
    def root_to_pin(self) -> Path:
        """The project or the checkout here, or else the current folder as a project that is yet to be."""
        return self.project_root or next(filter(is_checkout, self._marked), self._here)

    def project_workspace(self, root: Path, flags: Mapping[str, object]) -> Workspace:
        has_settings = self._marked and (self._marked[0] / settings.FILE_NAME).is_file()
        workspace = self._workspace(root, self._marked[0] if has_settings else root, flags)
        workspace = replace(workspace, states_its_llvm=True)
        return workspace if cmake_starts.starts_a_project(root) else self._with_source_below(workspace)

    def own_workspace(self, flags: Mapping[str, object]) -> Workspace:
        """Return where toyforge works outside of a user's project."""
        candidates = (place for place in self._marked if not self._declares_project(place))
        root = next(candidates, self._here if IS_INSTALLED else DATA)
        return self._workspace(root, root, flags)

    def require_no_unbuildable_project(self) -> None:
        """Call this where there is no `project_root`, before anything else is built in its place."""
        if not (top := self._top):
            return
        other_build = cmake_starts.other_build_file(top)
        if starts := self._starts_below or (not other_build and cmake_starts.starts_below(top)):
            raise self._which_of(starts, top)
        if other_build:
            cause = f"{top} has a {other_build} and no CMakeLists.txt, and toyforge builds only with CMake"
            raise UsageError(cause, _FOR_TOY)

    @cached_property
    def _top(self) -> Path | None:
        """The top of the repository or unpacked archive around the current folder, unless that is toyforge's."""
        if is_checkout(self._places[-1]):
            return None
        if self._marked and self._declares_project(self._marked[0]):
            return self._marked[0]
        # A home folder may well be a repository, of its settings.
        places = [place for place in self._places if not Path.home().is_relative_to(place)]
        with_a_readme = (place for place in places if any(any(place.glob(name)) for name in _TOP_OF_A_PROJECT))
        return next((place for place in places if (place / ".git").exists()), None) or next(with_a_readme, None)

    @cached_property
    def _starts_below(self) -> list[Path]:
        """The equally good folders under the top in which CMake could start. Those under the current folder win."""
        starts = cmake_starts.best_starts_below(self._top) if self._top else []
        return [start for start in starts if start.is_relative_to(self._here)] or starts

    def _with_source_below(self, workspace: Workspace) -> Workspace:
        project = workspace.settings.project or settings.ProjectSettings()
        is_open = project.source == "." and not (workspace.root / "CMakeLists.txt").exists()
        if not (is_open and workspace.root == self._top and len(self._starts_below) == 1):
            return workspace
        source = self._starts_below[0].relative_to(workspace.root)
        console.say(f"The project's CMake code starts in {source}/")
        return workspace.with_settings(project=msgspec.structs.replace(project, source=str(source)))

    def _which_of(self, starts: list[Path], top: Path) -> UsageError:
        names = ", ".join(f"{start.relative_to(top)}/" for start in starts)
        which = "a CMake project starts in" if len(starts) == 1 else "a CMake project starts in each of"
        command = f"cd {shlex.quote(os.path.relpath(starts[0]))} && toyforge test"
        setting = f"`project: source:` in {top / settings.FILE_NAME}"
        remedy = f"Run toyforge there, as in `{command}`, or name the folder under {setting}. {_FOR_TOY}"
        return UsageError(f"{top} has no CMakeLists.txt, and {which} {names}", remedy)

    def _workspace(self, root: Path, settings_folder: Path, flags: Mapping[str, object]) -> Workspace:
        file = self._settings_in(settings_folder)
        merged = file.merged(os.environ, flags)
        return Workspace(root, root if is_checkout(root) else DATA, cache_folder(merged.home), merged, file.path)

    def _declares_project(self, folder: Path) -> bool:
        return not is_checkout(folder) and self._settings_in(folder).declares_project
