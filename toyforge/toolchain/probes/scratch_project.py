"""The scratch project in which probes build and run their programs."""

import shutil
from pathlib import Path

from toyforge.process.command import Finished, command
from toyforge.process.host import Host
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.overlay import variables_of, write_overlay


class CannotRun(Exception):
    """The probe lacks something that it needs, so it has learned nothing."""


class Failed(Exception):
    """The toolchain did the wrong thing."""


class Absent(Exception):
    """The toolchain lacks an optional feature."""


class ScratchProject:
    def __init__(self, toolchain: Toolchain, llvm_data: Path, folder: Path) -> None:
        self.toolchain = toolchain
        self.sources = llvm_data / "probes"
        self.folder = folder
        self._llvm_data = llvm_data
        self._variables = {"PATH": toolchain.search_path}
        self._toolchain_file = llvm_data / "ClangAndLld.cmake"

    def run(self, *argv: str | Path) -> Finished:
        return Host().capture(command(*argv, cwd=self.folder, env=self._variables), timeout=900)

    def output(self, *argv: str | Path) -> str:
        finished = self.run(*argv)
        if finished.status:
            lines = (finished.stderr + finished.stdout).strip().splitlines() or [f"exit status {finished.status}"]
            reason = next((line for line in lines if "error:" in line), " ".join(" ".join(lines[:6]).split()))
            raise Failed(f"{Path(argv[0]).name}: {reason}")
        return finished.stdout

    def own_tool(self, name: str) -> Path:
        """One from elsewhere on PATH would prove nothing about this toolchain."""
        if not (path := self.toolchain.prefix / "bin" / name).exists():
            raise CannotRun(f"the toolchain has no {name}")
        return path

    def build_as_a_user(self, project: str, target: str) -> str:
        """Build with plain CMake and the variables of `toyforge env` alone. Return the output."""
        self._require_cmake()
        write_overlay(self._llvm_data, self.toolchain, overlay := self.folder / "overlay")
        env = ["env", *(f"{name}={value}" for name, value in variables_of(overlay, self.toolchain).items())]
        self.output(*env, "cmake", "-G", "Ninja", "-S", self.sources / project, "-B", self.folder / project)
        return self.output(*env, "ninja", "-C", self.folder / project, target)

    def _require_cmake(self) -> None:
        for tool in ("cmake", "ninja"):
            if not shutil.which(tool, path=self.toolchain.search_path):
                raise CannotRun(f"neither the toolchain nor PATH has {tool}")

    def build(self, program: str) -> Path:
        self._require_cmake()
        if not (self.folder / "build.ninja").exists():
            prefix = self.toolchain.prefix
            options = (
                f"--toolchain={self._toolchain_file}",
                f"-DPROBED_PREFIX={prefix}",
                f"-DCMAKE_PREFIX_PATH={prefix}",
            )
            self.output("cmake", "-G", "Ninja", "-S", self.sources, "-B", self.folder, *options)
        self.output("ninja", program)
        return self.folder / program
