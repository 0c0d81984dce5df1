"""Toy as a project: all chapters in one CMake build."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import quote

from toyforge.base import console
from toyforge.base.errors import BuildError, ToolchainError, UsageError, suggest
from toyforge.base.locations import PACKAGE
from toyforge.base.text import read_text
from toyforge.base.workspace import Workspace
from toyforge.project.build import build
from toyforge.project.model import Project
from toyforge.project.trees import is_own_link
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain
from toyforge.tutorial.generator import outline
from toyforge.tutorial.generator.catalog import Catalog, load_catalog

CONFIGURE_PRESET = "ninja-clang-lld-linux"
TOOLS = ("toy-opt", "toy-lsp-server")
MLIR_VERSIONS = range(20, 23)


@dataclass(frozen=True)
class Toy(Project):
    is_relocatable = True
    declares_all = True
    has_manifest = True

    def require_supported(self, toolchain: Toolchain) -> None:
        major = re.match(r"\d+", toolchain.manifest.version)
        supported = f"Toy builds with MLIR {MLIR_VERSIONS[0]} to {MLIR_VERSIONS[-1]}"
        if major and int(major[0]) < MLIR_VERSIONS[0]:
            raise ToolchainError(
                f"{toolchain} is too old: {supported}", "`--toolchain prebuilt` installs one of those."
            )
        if major and int(major[0]) > MLIR_VERSIONS[-1]:
            console.warn(f"{supported}, and has not been tried with {toolchain}")

    def cmake_options(self) -> Sequence[str]:
        return ("--preset", CONFIGURE_PRESET, f"-DCMAKE_BUILD_TYPE={'Debug' if self.variant.debug else ''}")

    def files_read_once(self) -> Sequence[Path]:
        return (self.source / "CMakePresets.json", self.workspace.llvm / "ClangAndLld.cmake")

    def input_files(self) -> dict[str, Path]:
        toy = self.workspace.toy
        own = [self.source / "CMakeLists.txt", *self.files_read_once(), toy / outline.CATALOG_NAME]
        own += filter(outline.is_source, toy.rglob("*"))
        generator = {str(path.relative_to(PACKAGE.parent)): path for path in outline.generator_files()}
        return {quote(bytes(path.relative_to(self.source))): path for path in own} | generator

    def publish(self, tree: Path, targets: Sequence[str]) -> dict[str, Path]:
        """CMake has made the links, so that a plain `cmake --build` gives them too."""
        return {target: _program_at(link_to(self.workspace, target), tree) for target in targets}

    def programs(self, tree: Path) -> dict[str, Path]:
        catalog = load_catalog(self.workspace.toy)
        targets = [
            *targets_of(list(catalog.chapters), TOOLS),
            *(opt_target(catalog, each) for each in catalog.on_request),
        ]
        return {target: link_to(self.workspace, target) for target in targets}

    def copy_to(self, root: Path) -> Self:
        root.mkdir(parents=True)
        for name in _data_files(self.source):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if (self.source / name).is_dir():
                shutil.copytree(self.source / name, root / name, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(self.source / name, root / name)
        (root / "toyforge").symlink_to(PACKAGE)
        # A pin's lock and patches stay where they are.
        workspace = replace(self.workspace, root=root, data=root, settings_above=self.workspace.settings_file)
        return replace(self, workspace=workspace)


@dataclass(frozen=True)
class Built:
    tree: Path
    compiles: int
    seconds: float

    def compiler(self, chapter: int) -> Path:
        """Return this tree's own binary: build/chapterN/ may point at another tree at any moment."""
        return self.tree / "bin" / f"toyc-chapter{chapter}"


def targets_of(chapters: Sequence[int], tools: Sequence[str] = ()) -> list[str]:
    for tool in set(tools) - set(TOOLS):
        raise UsageError(f"there is no tool {tool}", suggest(tool, TOOLS))
    return [*(f"toyc-ch{chapter}" for chapter in chapters), *tools]


def opt_target(catalog: Catalog, chapter: int) -> str:
    """A chapter that is built on request has a toy-opt of its own. The others share the last one's."""
    return f"toy-opt-ch{chapter}" if chapter in catalog.on_request else "toy-opt"


def link_to(workspace: Workspace, target: str) -> Path:
    """Return where a program appears once it is built."""
    return workspace.build / ("tools" if target in TOOLS else f"chapter{target.rpartition('-ch')[2]}") / target


def build_chapters(toy: Toy, environment: BuildEnvironment, chapters: Sequence[int]) -> Built:
    result = build(toy, environment, targets_of(chapters))
    return Built(result.tree, result.compiles, result.seconds)


def _program_at(link: Path, tree: Path) -> Path:
    program = tree / "bin" / link.readlink().name if link.is_symlink() else None
    if not (program and is_own_link(link, f"bin/{program.name}")):
        raise BuildError(f"{link} is not toyforge's link, so it is left as it is", "Move it, and build again.")
    return program


def _data_files(data: Path) -> list[str]:
    """Return the files and folders that a wheel carries. In a checkout, pyproject.toml lists them."""
    if not (data / "pyproject.toml").exists():
        return [path.name for path in data.iterdir()]
    import tomllib

    settings = tomllib.loads(read_text(data / "pyproject.toml"))
    return list(settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"])
