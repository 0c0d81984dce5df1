"""What a source build will do, as plain data, and what that costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from toyforge.base import console, documents
from toyforge.base.machine import HOST
from toyforge.process.command import Command, command
from toyforge.toolchain.catalog import SourceDefaults
from toyforge.toolchain.conda.packages import PackageSet
from toyforge.toolchain.model import toolchain_id
from toyforge.toolchain.source import cost, target_graph
from toyforge.toolchain.source.patches import Patch
from toyforge.toolchain.source.target_graph import TargetGraph

COMMIT_PATTERN = "[0-9a-f]{40}"
BINUTILS_PREFIX = f"{HOST.conda_triple}-"
RESERVED_OPTIONS = frozenset(
    [
        "CMAKE_AR",
        "CMAKE_CXX_COMPILER",
        "CMAKE_C_COMPILER",
        "CMAKE_INSTALL_PREFIX",
        "CMAKE_MAKE_PROGRAM",
        "CMAKE_PROJECT_INCLUDE",
        "CMAKE_RANLIB",
        "LLVM_DISTRIBUTION_COMPONENTS",
        "LLVM_PARALLEL_LINK_JOBS",
        "Python3_EXECUTABLE",
    ]
)
"""Those that follow from the machine and the work folder."""

MEMORY_PER_COMPILE = 2_000_000_000
MEMORY_PER_LINK = 4_000_000_000
_DISK = 6_000_000_000
_DISK_FULL = 15_000_000_000


@dataclass(frozen=True)
class Commit:
    repository: str
    id: str


@dataclass(frozen=True)
class Archive:
    location: str
    """A path or a URL."""
    sha256: str


@dataclass(frozen=True)
class SourceFolders:
    """The part of llvm-project that a build reads. It changes nothing in the result, so no lock holds it."""

    unpack: tuple[str, ...]
    skip: tuple[str, ...]

    @classmethod
    def for_options(cls, defaults: SourceDefaults, options: Mapping[str, str]) -> Self:
        projects = ";".join(options.get(name, "") for name in ("LLVM_ENABLE_PROJECTS", "LLVM_ENABLE_RUNTIMES")).split(
            ";"
        )
        runtimes = ["runtimes"] if options.get("LLVM_ENABLE_RUNTIMES") else []

        def is_skipped(folder: str) -> bool:
            kind = folder.rpartition("/")[2].removeprefix("unit").removesuffix("s")
            return options.get(f"LLVM_INCLUDE_{kind.upper()}S", "ON").upper() in ("OFF", "0", "FALSE", "NO")

        # Later commits of LLVM take some headers from libc/.
        unpack = dict.fromkeys(filter(None, (*defaults.unpack, "libc", *projects, *runtimes)))
        return cls(tuple(unpack), (*filter(is_skipped, defaults.skip), "libc/docs", "libc/test"))

    def holds(self, name: str) -> bool:
        """Say whether the build keeps this path, which is relative to llvm-project."""

        def is_under(folders: tuple[str, ...]) -> bool:
            return any(f"{name}/".startswith(f"{folder}/") for folder in folders)

        return is_under(self.unpack) and not is_under(self.skip)


@dataclass(frozen=True, kw_only=True)
class SourcePlan:
    name: str
    inputs: dict[str, Any]
    """All that the toolchain's contents depend on."""
    origin: Commit | Archive
    folders: SourceFolders
    patches: tuple[Patch, ...]
    options: dict[str, str]
    targets: tuple[str, ...]
    needs: tuple[str, ...] | None
    """Unlike `targets`, these may be groups, or unknown to the source. Without either, the whole SDK is built."""
    components: tuple[str, ...]
    tools: PackageSet
    packages: PackageSet | None
    """The tools together with a project's own packages. The toolchain gets these, and LLVM's build does not."""
    work: Path
    compile_jobs: int
    link_jobs: int
    python: str
    """For LLVM's own build scripts."""

    @property
    def id(self) -> str:
        return toolchain_id(self.name, documents.fingerprint(self.inputs))

    @property
    def full(self) -> bool:
        return not self.targets and self.needs is None

    @property
    def disk_needed(self) -> int:
        return _DISK_FULL if self.full else _DISK

    @property
    def cost(self) -> str:
        """What the build takes: for `needs`, what is left to do, and otherwise from nothing."""
        seconds, jobs = self._cpu_seconds(), self.compile_jobs
        time = f"{console.duration(seconds / jobs)} with {jobs} {'job' if jobs == 1 else 'jobs'}"
        return f"roughly {cost.cpu_time(seconds)} ({time}) and up to {console.size(self.disk_needed)} of disk"

    def _cpu_seconds(self) -> float:
        if self.needs is None:
            return cost.WHOLE_SDK_SECONDS if self.full else cost.TOYS_PART_SECONDS
        if graph := documents.read_or_none(self.work / target_graph.FILE_NAME, TargetGraph):
            return cost.cpu_seconds_to_add(graph.files_to_compile([*self.targets, *self.needs]))
        return cost.cpu_seconds_from_nothing(self.needs)

    def configure(self, components: tuple[str, ...], precompile: bool = True) -> Command:
        """With no components, all of LLVM can be installed."""
        tools = self.work / "tools" / "bin"
        options = {"CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit": "ON"} | self.options
        if self.full or self.needs is not None:
            # Projects embed MLIR's C API in a library of their own, from these objects. It changes no compile.
            options["MLIR_INSTALL_AGGREGATE_OBJECTS"] = "ON"
        options |= {
            "CMAKE_C_COMPILER": str(tools / "clang"),
            "CMAKE_CXX_COMPILER": str(tools / "clang++"),
            # Left to itself, CMake takes these from the machine.
            "CMAKE_AR": str(tools / f"{BINUTILS_PREFIX}ar"),
            "CMAKE_RANLIB": str(tools / f"{BINUTILS_PREFIX}ranlib"),
            "CMAKE_MAKE_PROGRAM": str(tools / "ninja"),
            "CMAKE_INSTALL_PREFIX": str(self.work / "install"),
            "CMAKE_PROJECT_INCLUDE": str(self.work / "accelerate" / "Accelerate.cmake") if precompile else "",
            "Python3_EXECUTABLE": self.python,
            "LLVM_PARALLEL_LINK_JOBS": str(self.link_jobs),
            "LLVM_DISTRIBUTION_COMPONENTS": ";".join(components),
        }
        flags = (f"-D{name}={value}" for name, value in options.items())
        return command(tools / "cmake", "-G", "Ninja", "-S", self.work / "src/llvm", "-B", self.work / "build", *flags)

    def compile(self, *more: str) -> Command:
        return self._ninja("all" if self.full else "distribution", *more)

    def rehearse(self) -> Command:
        """Have ninja plan the compile, and run nothing."""
        return self._ninja("-n", "all")

    def install(self) -> Command:
        return self._ninja("install" if self.full else "install-distribution")

    def _ninja(self, *words: str) -> Command:
        return command(self.work / "tools/bin/ninja", "-C", self.work / "build", "-j", str(self.compile_jobs), *words)
