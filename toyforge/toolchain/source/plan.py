"""What a source build will do, as plain data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toyforge.base import documents
from toyforge.base.machine import HOST
from toyforge.process.command import Command, command
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.model import PINNED, SOURCE, SOURCE_PATCHED, toolchain_id
from toyforge.toolchain.pins import SourcePins
from toyforge.toolchain.source.git import Commit
from toyforge.toolchain.source.patches import Patch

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


@dataclass(frozen=True)
class SourcePlan:
    pins: SourcePins
    archive: str
    """A path or a URL."""
    sha256: str
    tools: Lock
    patches: tuple[Patch, ...]
    full: bool
    compile_jobs: int
    link_jobs: int
    cache: Path
    python: str
    """For LLVM's own build scripts."""
    commit: Commit | None = None
    """If there is one, it is the source, and there is no archive."""
    is_pinned: bool = False
    """Whether it is a project's own."""
    packages: Lock | None = None
    """The tools together with a project's own packages. The toolchain gets these, and LLVM's build does not."""

    @property
    def name(self) -> str:
        if self.is_pinned:
            return PINNED
        return SOURCE_PATCHED if self.patches else SOURCE

    @property
    def inputs(self) -> dict[str, Any]:
        return self._object_inputs | {
            "patches": [{"name": patch.name, "sha256": patch.sha256} for patch in self.patches],
            "components": "all" if self.full else sorted([*self.pins.targets, *self.pins.components]),
            **(self.packages.inputs if self.packages else {}),
        }

    @property
    def id(self) -> str:
        return toolchain_id(self.name, documents.fingerprint(self.inputs))

    @property
    def work(self) -> Path:
        """Builds that differ only in patches or components share this folder, and so their objects."""
        return self.cache / "llvm-builds" / documents.fingerprint(self._object_inputs)[:12]

    @property
    def _object_inputs(self) -> dict[str, Any]:
        return {
            **({"commit": self.commit.id} if self.commit else {"archive": self.sha256}),
            "options": self.pins.options,
            "compiler": self.tools.digest,
            "platform": self.tools.platform,
        }

    def configure(self, components: tuple[str, ...], precompile: bool = True) -> Command:
        """With no components, all of LLVM can be installed."""
        tools = self.work / "tools" / "bin"
        options = {"CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit": "ON"} | self.pins.options
        if self.full:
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

    def compile(self) -> Command:
        return self._ninja("all" if self.full else "distribution")

    def rehearse(self) -> Command:
        """Have ninja plan the compile, and run nothing."""
        return self._ninja("-n", "all")

    def install(self) -> Command:
        return self._ninja("install" if self.full else "install-distribution")

    def _ninja(self, *words: str) -> Command:
        return command(self.work / "tools/bin/ninja", "-C", self.work / "build", "-j", str(self.compile_jobs), *words)
