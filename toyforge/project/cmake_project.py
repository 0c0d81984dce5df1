"""Any CMake project that uses LLVM or MLIR, built as it stands."""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

from toyforge.base.errors import UsageError
from toyforge.base.settings import ProjectSettings
from toyforge.project import sources
from toyforge.project.build import build
from toyforge.project.detection import defaults_file
from toyforge.project.driver import Driver, driver_from_help
from toyforge.project.model import Project
from toyforge.project.ninja_graph import GRAPH_NAME, files_behind
from toyforge.project.plugins import find_plugins, host_of
from toyforge.project.targets import read_targets
from toyforge.project.trees import EDITOR_FILES, cached_value, link_from_build
from toyforge.project.variant import Variant
from toyforge.toolchain.environment import BuildEnvironment

if TYPE_CHECKING:
    from toyforge.project.testing.results import TestRun
    from toyforge.project.testing.selection import Selection


@dataclass(frozen=True)
class CMakeProject(Project):
    hides_paths: bool = False
    """Whether its own folders are kept out of the binaries."""

    @property
    def settings(self) -> ProjectSettings:
        return self.workspace.settings.project or ProjectSettings()

    @property
    def source(self) -> Path:
        return self.workspace.source

    def cmake_options(self) -> Sequence[str]:
        if not (self.source / "CMakeLists.txt").is_file():
            remedy = f"Name the folder that has it under `project: source:` in {self.workspace.settings_file}."
            raise UsageError(f"{self.source} has no CMakeLists.txt", remedy)
        if not self.source.is_relative_to(self.workspace.root):
            raise UsageError(f"{self.source} is outside the project", "Put toyforge.yaml in that folder, or above it.")
        options = ["--preset", self.settings.preset] if self.settings.preset else []
        options += ["-G", "Ninja", "-C", str(defaults_file(self.workspace)), *self.settings.cmake_args]
        if self.variant.debug:
            options.append("-DCMAKE_BUILD_TYPE=Debug")
        if self.hides_paths:
            script = self.workspace.llvm / "WithoutPaths.cmake"
            options += [f"-DCMAKE_PROJECT_INCLUDE={script}", f"-DTOY_PROJECT_ROOT={self.workspace.root}"]
        return options

    def files_read_once(self) -> Sequence[Path]:
        """A file of presets may include any other JSON file, and `cmake_args` may name a script with -C."""
        presets = [path for path in self._own_files() if path.suffix == ".json"] if self.settings.preset else []
        named = (self.source / word.removeprefix("-C") for word in self.settings.cmake_args)
        return [defaults_file(self.workspace), *presets, *filter(os.path.isfile, named)]

    def input_files(self) -> dict[str, Path]:
        """Any file may be read: by a compile, by a script, or by CMake itself."""
        return {quote(os.fsencode(path.relative_to(self.workspace.root))): path for path in self._own_files()}

    def watched_files(self) -> list[Path]:
        return [
            path for path in self._own_files() if sources.is_source(path) or sources.is_test(path, self.workspace.root)
        ]

    def targets(self, names: Sequence[str] = ()) -> Sequence[str]:
        return names or ["all"]

    def publish(self, tree: Path, targets: Sequence[str]) -> dict[str, Path]:
        """Static libraries are steps on the way, and count only where there is nothing else."""
        for name in EDITOR_FILES:
            if (tree / name).exists():
                link_from_build(tree, name)
        made = files_behind(tree, targets)
        built = [each for each in read_targets(tree).values() if each.file in made and each.kind != "OBJECT_LIBRARY"]
        final = [each for each in built if each.kind != "STATIC_LIBRARY"]
        return {each.name: tree / each.file for each in final or built}

    def programs(self, tree: Path) -> dict[str, Path]:
        if not (tree / "build.ninja").exists():
            return {}
        return {name: tree / each.file for name, each in read_targets(tree).items() if each.kind == "EXECUTABLE"}

    def copy_to(self, root: Path) -> Self:
        def left_out(folder: str, names: list[str]) -> list[str]:
            return [name for name in names if name == ".git" or self._is_foreign(Path(folder, name))]

        shutil.copytree(self.workspace.root, root, symlinks=True, ignore=left_out)
        return replace(self, workspace=replace(self.workspace, root=root), hides_paths=True)

    def run_tests(self, selection: "Selection", keep_going: bool = False) -> "TestRun":
        from toyforge.project.testing.run import run_tests

        selection = replace(selection, skipped=self.settings.skip_tests)
        return run_tests(self, selection, self.settings.test_target, keep_going)

    def build_driver(self, environment: BuildEnvironment) -> Driver:
        tool = self._build_tool(environment, ("driver", "opt"))
        if tool.flags:
            return tool
        usage = environment.executor.capture(environment.command(tool.path, "--help"), timeout=60).stdout
        return driver_from_help(tool.path, usage)

    def build_opt_tool(self, environment: BuildEnvironment, file: Path, flags: Sequence[str]) -> Driver:
        return self._build_tool(environment, ("opt",))

    def _build_tool(self, environment: BuildEnvironment, roles: Sequence[str]) -> Driver:
        """Build what the settings name for the first of `roles`, or else the only program that suits.

        In place of a program, the project may have plugins for one of the toolchain's.
        """
        named = next(filter(None, (getattr(self.settings, role) for role in roles)), None)
        if not named and self.variant != Variant():
            # Such a build is slow and large, so it is first only configured, to learn which program is needed.
            tree = build(self, environment, [GRAPH_NAME]).tree
            by_default = files_behind(tree, ["all"])
            usual = [
                name
                for name, each in read_targets(tree).items()
                if each.kind == "EXECUTABLE" and each.file in by_default
            ]
            named = _program_for(roles, usual, tree)
        tree = build(self, environment, self.targets([named] if named else [])).tree
        programs = {name: path for name, path in self.programs(tree).items() if path.exists()}
        if (name := named or _program_for(roles, programs, tree)) in programs:
            return Driver(programs[name])
        has_opt_tool = any(name.endswith("-opt") for name in programs)
        if (named or not has_opt_tool) and (plugins := find_plugins(environment, tree, named)):
            return host_of(self, environment, plugins)
        remedy = f"Name one under `project: {roles[0]}:` in {self.workspace.settings_file}."
        raise UsageError(f"cannot tell which program to use, among: {', '.join(programs) or 'none'}", remedy)

    def _own_files(self) -> Iterator[Path]:
        links = {self.workspace.build / name for name in EDITOR_FILES}
        return (path for path in sources.own_files(self.workspace.root, self._is_foreign) if path not in links)

    def _is_foreign(self, folder: Path) -> bool:
        return sources.is_foreign(folder) or folder in (self.workspace.build / "trees", self.workspace.cache)


def _program_for(roles: Sequence[str], programs: Collection[str], tree: Path) -> str:
    """Return the only program that suits the first role that has one, or else nothing."""
    suited = {
        "driver": [name for name in programs if name == cached_value(tree, "CMAKE_PROJECT_NAME")],
        "opt": [name for name in programs if name.endswith("-opt")],
    }
    return next((suited[role][0] for role in roles if len(suited[role]) == 1), "")
