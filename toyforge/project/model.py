"""What toyforge must know of a CMake project in order to build it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from toyforge.base.workspace import Workspace
from toyforge.project.variant import Variant
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain


@dataclass(frozen=True)
class Project(ABC):
    workspace: Workspace
    variant: Variant = field(default_factory=Variant, kw_only=True)

    is_relocatable: ClassVar[bool] = False
    """Whether its sources and its toolchain may be at any path, one with a space included, for the same programs."""
    reads_graph: ClassVar[bool] = False
    """Whether it asks CMake's file API for its targets, which makes configuring slower."""
    declares_all: ClassVar[bool] = False
    """Whether its CMake code is known to tell ninja of all that it reads, and to remove what it no longer writes."""
    has_manifest: ClassVar[bool] = False
    """Whether each build records the hashes of its outputs, which is slow for large ones."""

    @property
    def source(self) -> Path:
        """The folder of the top CMakeLists.txt."""
        return self.workspace.source

    def tree(self, environment: BuildEnvironment) -> Path:
        """Return the CMake build folder for this toolchain, place and variant."""
        return self.workspace.build / "trees" / (environment.tree_name + self.variant.tree_suffix)

    def require_supported(self, toolchain: Toolchain) -> None:  # noqa: B027 - most projects do not say
        """Refuse a toolchain that the project is known not to build with."""

    @abstractmethod
    def cmake_options(self) -> Sequence[str]:
        """Return CMake's arguments, other than the source and build folders."""

    @abstractmethod
    def files_read_once(self) -> Sequence[Path]:
        """Return the files that CMake reads only when it starts a new cache."""

    @abstractmethod
    def input_files(self) -> dict[str, Path]:
        """Return all that the outputs are made from, by names that are the same on every machine."""

    def ninja_targets(self, tree: Path, targets: Sequence[str]) -> Sequence[str]:
        """Return what ninja is asked for, once the tree is configured."""
        return targets

    @abstractmethod
    def programs(self, tree: Path) -> dict[str, Path]:
        """Return where each of the project's programs is, or will be once it is built."""

    @abstractmethod
    def publish(self, tree: Path, targets: Sequence[str]) -> dict[str, Path]:
        """Make the result of a build visible in build/. Return the programs and libraries, by name."""

    @abstractmethod
    def copy_to(self, root: Path) -> Self:
        """Copy the sources to the new folder `root`, and return the project there."""
