"""Any CMake project that looks for MLIR, built as it stands."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import quote

from toyforge.base.errors import UsageError
from toyforge.base.settings import ProjectSettings
from toyforge.project.model import Project
from toyforge.project.ninja_graph import files_behind
from toyforge.project.targets import read_targets
from toyforge.project.trees import EDITOR_FILES, link_from_build
from toyforge.toolchain.environment import BuildEnvironment

_SOURCE_SUFFIXES = frozenset(
    ".c .cc .cmake .cpp .cu .cxx .def .g4 .h .hh .hpp .hxx .in .inc .inl .ipp .l .pdll .proto .s .td .y".split()  # noqa: SIM905
)
_TEST_SUFFIXES = frozenset((".cfg", ".ll", ".mlir", ".test"))
_PRESET_FILES = ("CMakePresets.json", "CMakeUserPresets.json")
# One of these marks a folder as a build tree, a Python environment or a copy of LLVM.
_NOT_THE_PROJECTS_OWN = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta", "llvm/cmake/modules/AddLLVM.cmake")


@dataclass(frozen=True)
class CMakeProject(Project):
    reads_graph = True

    hides_paths: bool = False
    """Whether its own folders are kept out of the binaries."""

    @property
    def settings(self) -> ProjectSettings:
        return self.workspace.settings.project or ProjectSettings()

    def cmake_options(self, environment: BuildEnvironment, debug: bool) -> Sequence[str]:
        if not (self.source / "CMakeLists.txt").is_file():
            remedy = f"Name the folder that has it under `project: source:` in {self.workspace.settings_file}."
            raise UsageError(f"{self.source} has no CMakeLists.txt", remedy)
        if not self.source.is_relative_to(self.workspace.root):
            raise UsageError(f"{self.source} is outside the project", "Put toyforge.yaml in that folder, or above it.")
        options = ["--preset", self.settings.preset] if self.settings.preset else []
        options += ["-G", "Ninja", "-C", str(self._defaults), *self.settings.cmake_args]
        if debug:
            options.append("-DCMAKE_BUILD_TYPE=Debug")
        if self.hides_paths:
            script = self.workspace.llvm / "WithoutPaths.cmake"
            options += [f"-DCMAKE_PROJECT_INCLUDE={script}", f"-DTOY_PROJECT_ROOT={self.workspace.root}"]
        return options

    def files_read_once(self) -> Sequence[Path]:
        presets = (self.source / name for name in _PRESET_FILES if self.settings.preset)
        return [self._defaults, *filter(Path.is_file, presets)]

    def input_files(self) -> dict[str, Path]:
        return {quote(os.fsencode(os.path.relpath(path, self.workspace.root))): path for path in self._sources()}

    def watched_files(self) -> list[Path]:
        """Return the sources, and the tests."""

        def is_test(path: Path) -> bool:
            folders = path.relative_to(self.workspace.root).parts[:-1]
            in_tests = any(folder.lower() in ("test", "tests") for folder in folders) and "Output" not in folders
            is_lits = path.suffix.lower() in _TEST_SUFFIXES or path.name.endswith(".cfg.py")
            return is_lits or (in_tests and not path.name.endswith("~"))

        return [path for path in self._own_files() if _is_source(path) or is_test(path)]

    def ninja_targets(self, tree: Path, targets: Sequence[str]) -> Sequence[str]:
        return targets or ["all"]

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

    @property
    def _defaults(self) -> Path:
        return self.workspace.llvm / "ProjectDefaults.cmake"

    def _sources(self) -> Iterator[Path]:
        return filter(_is_source, self._own_files())

    def _own_files(self) -> Iterator[Path]:
        for folder, folders, files in os.walk(self.workspace.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and not self._is_foreign(Path(folder, name)))
            yield from (Path(folder, name) for name in sorted(files) if name[0] != ".")

    def _is_foreign(self, folder: Path) -> bool:
        is_marked = any(os.path.exists(folder / mark) for mark in _NOT_THE_PROJECTS_OWN)  # noqa: PTH110 - never raises
        return (
            is_marked
            or folder.name == "__pycache__"
            or folder in (self.workspace.build / "trees", self.workspace.cache)
        )


def _is_source(path: Path) -> bool:
    return path.suffix.lower() in _SOURCE_SUFFIXES or path.name == "CMakeLists.txt"
