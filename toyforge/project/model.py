"""What is being worked on: the one interface through which tasks build, test, run and watch Toy or a user's project."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from toyforge.base import machine
from toyforge.project.driver import Driver
from toyforge.project.finding.trial import Trial
from toyforge.project.variant import Variant
from toyforge.project.workspace import Workspace
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain

if TYPE_CHECKING:
    from toyforge.project.testing.results import TestRun
    from toyforge.project.testing.selection import Selection


@dataclass(frozen=True)
class ProgramNames:
    on_path: str
    """What `exec` finds it by."""
    in_tests: str
    options: Sequence[str] = ()
    """With which a task chooses it."""


@dataclass(frozen=True)
class Project(ABC):
    workspace: Workspace
    variant: Variant = field(default_factory=Variant, kw_only=True)
    trial: Trial | None = field(default=None, kw_only=True)

    is_relocatable: ClassVar[bool] = False
    """Whether its sources and its toolchain may be at any path, one with a space included, for the same programs."""
    declares_all: ClassVar[bool] = False
    """Whether its CMake code is known to tell ninja of all that it reads, and to remove what it no longer writes."""
    has_manifest: ClassVar[bool] = False
    """Whether each build records the hashes of its outputs, which is slow for large ones."""
    reads_graph: ClassVar[bool] = True
    """Whether it asks CMake's file API for its targets, which makes configuring slower."""
    uses_launcher: ClassVar[bool] = True
    """Whether toyforge precompiles its headers and calls ccache for it, rather than its own CMake code."""
    is_self_contained: ClassVar[bool] = False
    """Whether it is known to need no network, and no tool that a toolchain may lack."""
    memory_per_job: ClassVar[int] = 2_000_000_000

    @property
    @abstractmethod
    def source(self) -> Path:
        """The folder of the top CMakeLists.txt."""

    @property
    def code_root(self) -> Path:
        """The folder that holds all of `input_files`."""
        return self.workspace.root

    @property
    def jobs(self) -> int:
        return self.workspace.settings.jobs or machine.jobs_for(self.memory_per_job)

    def require_buildable(self) -> None:
        self.workspace.require_buildable(self.source)

    def options_to_repeat(self) -> list[str]:
        """Return what makes another command use the same place, toolchain and sanitizers."""
        settings, sanitizers = self.workspace.settings, ",".join(self.variant.sanitizers)
        toolchain = ["--toolchain", settings.toolchain] if settings.toolchain and not self.trial else []
        return ["--container"] * settings.container + toolchain + (["--sanitize", sanitizers] if sanitizers else [])

    def with_settings(self, **changes: object) -> Self:
        return replace(self, workspace=self.workspace.with_settings(**changes))

    @abstractmethod
    def copy_to(self, root: Path) -> Self:
        """Copy the sources to the new folder `root`, and return the project there."""

    # Building

    def tree(self, environment: BuildEnvironment) -> Path:
        """Return the CMake build folder for this toolchain, place and variant."""
        return self.workspace.build / "trees" / (environment.tree_name + self.variant.tree_suffix)

    def require_supported(self, toolchain: Toolchain) -> None:  # noqa: B027 - most projects do not say
        """Refuse a toolchain that the project is known not to build with."""

    @abstractmethod
    def targets(self, names: Sequence[str] = ()) -> Sequence[str]:
        """Return what to build when the user has named these targets, or none."""

    @abstractmethod
    def cmake_options(self) -> Sequence[str]:
        """Return CMake's arguments, other than the source and build folders and those of the variant."""

    @abstractmethod
    def files_read_once(self) -> Sequence[Path]:
        """Return the files that CMake reads only when it starts a new cache."""

    @abstractmethod
    def input_files(self) -> dict[str, Path]:
        """Return all that the outputs are made from, by names that are the same on every machine."""

    @abstractmethod
    def programs(self, tree: Path) -> dict[str, Path]:
        """Return where each of the project's programs is, or will be once it is built."""

    @abstractmethod
    def publish(self, tree: Path, targets: Sequence[str]) -> dict[str, Path]:
        """Make the result of a build visible in build/. Return the programs and libraries, by name."""

    def targets_for_command(self, argv: Sequence[str]) -> Sequence[str]:
        """Return what `exec` builds before it runs this."""
        return self.targets()

    def names_of(self, program: str) -> ProgramNames:
        """`program` is the name of its file."""
        return ProgramNames(program, program)

    # Testing

    def has_tests_at(self, paths: Sequence[Path]) -> bool:
        """Say whether `test` with these paths, or with none, means this project's tests and not toyforge's own."""
        return True

    @abstractmethod
    def run_tests(self, selection: "Selection", keep_going: bool = False) -> "TestRun":
        """Build what the tests need, and run them. With `keep_going`, the build goes on after an error."""

    # The driver

    def require_stage(self, stage: str | None, optimize: bool) -> None:  # noqa: B027 - most must be built to tell
        """Refuse, before anything is built, what the driver is known to lack."""

    @abstractmethod
    def build_driver(self, environment: BuildEnvironment) -> Driver:
        """Build the program that takes a user's file."""

    @abstractmethod
    def build_opt_tool(self, environment: BuildEnvironment, file: Path, flags: Sequence[str]) -> Driver:
        """Build the program that can run the passes in `flags` on this file."""

    # Watching

    def watched_part(self) -> Self:
        """Return as much of the project as is built and tested on each save."""
        return self

    @abstractmethod
    def watched_files(self) -> list[Path]:
        """Return the sources and the tests."""
