"""Probes: small real programs that show what a toolchain can do. Their sources are in llvm/probes/."""

import math
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toyforge.base import console
from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import temporary_folder
from toyforge.base.paths import require_buildable
from toyforge.process.command import Finished, command
from toyforge.process.host import Host
from toyforge.toolchain.model import Toolchain, require_usable_prefix
from toyforge.toolchain.overlay import variables_of, write_overlay
from toyforge.toolchain.site import Site

_ELF_MACHINE_AMDGPU = 224
# The first release that reads a pattern, and what the earlier ones get in its place.
_OLDER_SPELLINGS = (
    (15, r"ptr addrspace\(1\)", "float addrspace(1)*"),
    (20, r"\[tf32,[^]]*\]", "[f8E5M2, f8E4M3FN]"),
)


@dataclass(frozen=True)
class ProbeResult:
    probe: str
    status: Literal["pass", "absent", "fail", "cannot run"]
    detail: str

    @property
    def is_acceptable(self) -> bool:
        return self.status in ("pass", "absent")


class CannotRun(Exception):
    """The probe lacks something that it needs, so it has learned nothing."""


class Failed(Exception):
    """The toolchain did the wrong thing."""


class Absent(Exception):
    """The toolchain lacks an optional feature."""


class ScratchProject:
    """Where the probes build and run their programs."""

    def __init__(self, toolchain: Toolchain, site: Site, folder: Path) -> None:
        self.toolchain = toolchain
        self.sources = site.data / "probes"
        self.folder = folder
        self._site = site
        self._variables = {"PATH": toolchain.search_path}
        self._toolchain_file = site.data / "ClangAndLld.cmake"

    def run(self, *argv: str | Path) -> Finished:
        return Host().capture(command(*argv, cwd=self.folder, env=self._variables), timeout=900)

    def output(self, *argv: str | Path) -> str:
        finished = self.run(*argv)
        if finished.status:
            lines = (finished.stderr + finished.stdout).strip().splitlines() or [f"exit status {finished.status}"]
            reason = next((line for line in lines if "error:" in line), " ".join(" ".join(lines[:6]).split()))
            raise Failed(f"{Path(argv[0]).name}: {reason}")
        return finished.stdout

    def is_before(self, major: int) -> bool:
        own = self.toolchain.manifest.version.partition(".")[0]
        return own.isdigit() and int(own) < major

    def ir(self, name: str) -> Path:
        """Return a copy of a file of IR, in the words of this toolchain's release."""
        text = (self.sources / name).read_text(encoding="utf-8")
        for first, pattern, replacement in _OLDER_SPELLINGS:
            if self.is_before(first):
                text = re.sub(pattern, replacement, text)
        (copy := self.folder / name).write_text(text, encoding="utf-8")
        return copy

    def own_tool(self, name: str) -> Path:
        """One from elsewhere on PATH would prove nothing about this toolchain."""
        if not (path := self.toolchain.prefix / "bin" / name).exists():
            raise CannotRun(f"the toolchain has no {name}")
        return path

    def build_as_a_user(self, project: str, target: str) -> str:
        """Build with plain CMake and the variables of `toyforge env` alone. Return the output."""
        self._require_cmake()
        write_overlay(self._site, self.toolchain, overlay := self.folder / "overlay", self.folder / "parts")
        env = ["env", *(f"{name}={value}" for name, value in variables_of(overlay, self.toolchain).items())]
        folders = ("-S", self.sources / project, "-B", self.folder / project)
        self.output(*env, "cmake", "-G", "Ninja", *folders, f"-DWITH_MLIR={self.toolchain.manifest.has_mlir}")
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
        if f"build {program}:" not in (self.folder / "build.ninja").read_text(encoding="utf-8"):
            raise CannotRun(f"the toolchain lacks a library that the program `{program}` links")
        self.output("ninja", program)
        return self.folder / program


def _expect(actual: object, expected: object, what: str) -> None:
    if actual != expected:
        raise Failed(f"{what} is {actual}, not {expected}")


def _require_mlir(scratch: ScratchProject) -> None:
    if not scratch.toolchain.manifest.has_mlir:
        raise Absent("the toolchain is LLVM alone")


def sdk(scratch: ScratchProject) -> str:
    if not scratch.toolchain.manifest.has_mlir:
        scratch.output(scratch.build("sdk"))
        return "a program configures, links LLVM and starts"
    includes = scratch.toolchain.prefix / "include"
    generated = scratch.output(
        scratch.own_tool("mlir-tblgen"), "-gen-op-decls", "-I", includes, scratch.sources / "sdk.td"
    )
    if "class PingOp" not in generated:
        raise Failed("mlir-tblgen did not write the operation's class")
    scratch.output(scratch.build("sdk"))
    return "TableGen runs; a program configures, links and starts"


def options(scratch: ScratchProject) -> str:
    def describe(version: str, assertions: bool, rtti: bool) -> str:
        return f"{version}, assertions {'on' if assertions else 'off'}, RTTI {'on' if rtti else 'off'}"

    version, assertions, rtti = scratch.output(scratch.build("sdk")).split()
    actual, manifest = describe(version, assertions == "1", rtti == "1"), scratch.toolchain.manifest
    _expect(actual, describe(manifest.version, manifest.assertions, manifest.rtti), "against the manifest, the build")
    return actual


def cxx_standards(scratch: ScratchProject) -> str:
    _require_mlir(scratch)
    for standard in (17, 20, 23):
        try:
            reported, *types = scratch.output(scratch.build(f"cxx{standard}")).split()
        except Failed as reason:
            raise Failed(f"as C++{standard}, {reason}") from None
        # A compiler that is older than a standard gives the year of a draft.
        if not standard - 3 < int(reported) <= standard or types != ["i32", "i8"]:
            raise Failed(f"as C++{standard}, the program says {reported} {' '.join(types)}")
    return "MLIR's ranges work with the C++ library as C++17, 20 and 23"


def lit_project(scratch: ScratchProject) -> str:
    for tool in ("FileCheck", "count", "not"):
        if not shutil.which(tool, path=os.pathsep.join(map(str, scratch.toolchain.tool_folders))):
            raise Absent(f"the toolchain has no {tool}, which lit suites need")
    if "Passed: 1" not in scratch.build_as_a_user("project", "check-ordinary"):
        raise Failed("lit did not run the test")
    return "an ordinary project configures, links LLVMSupport and passes its lit suite"


def jit(scratch: ScratchProject) -> str:
    _require_mlir(scratch)
    result = scratch.output(scratch.build("execute"), scratch.sources / "jit.mlir").strip()
    _expect(result, str(math.factorial(12)), "12!")
    return f"native code computes 12! = {result}"


def nvptx(scratch: ScratchProject) -> str:
    target = ("-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_70")
    text = scratch.output(scratch.own_tool("llc"), *target, "-o", "-", scratch.ir("nvptx.ll"))
    for wanted in (".target sm_70", ".entry square", "mul.rn.f32", "st.global"):
        if wanted not in text:
            raise Failed(f"the PTX has no `{wanted}`")
    return "a kernel compiles to PTX for sm_70"


def amdgpu(scratch: ScratchProject) -> str:
    if scratch.is_before(13):
        raise Absent("LLVM knows gfx90a only from 13 on")
    target = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj")
    scratch.output(scratch.own_tool("llc"), *target, "-o", "kernel.o", scratch.ir("amdgpu.ll"))
    elf = (scratch.folder / "kernel.o").read_bytes()
    _expect((elf[:4], int.from_bytes(elf[18:20], "little")), (b"\x7fELF", _ELF_MACHINE_AMDGPU), "the object's kind")
    if b"square.kd" not in elf:
        raise Failed("the object has no kernel descriptor")
    return "a kernel compiles to an object for gfx90a"


def index_arithmetic(scratch: ScratchProject) -> str:
    _require_mlir(scratch)
    execute = scratch.build("execute")
    scratch.output(execute, scratch.sources / "index.mlir")
    _expect(scratch.output(execute, scratch.sources / "index-run.mlir").strip(), "75269748", "the gathered number")
    refusal = scratch.run(execute, scratch.sources / "index-refused.mlir")
    if refusal.status != 1 or "arith.cmpi" not in refusal.stderr:
        raise Failed("an integer compare of floats was not refused")
    return "verifies, runs right, and refuses floats"


def bytecode(scratch: ScratchProject) -> str:
    _require_mlir(scratch)
    program = scratch.build("bytecode")
    original = scratch.output(program, scratch.ir("bytecode.mlir"), "saved.mlirbc")
    _expect(scratch.output(program, "saved.mlirbc"), original, "after a round trip, the IR")
    saved = (scratch.folder / "saved.mlirbc").read_bytes()
    maps, floats = ("as text" if spelling in saved else "natively" for spelling in (b"affine_map", b"f8E4M3FN"))
    # This file is bytecode.mlir, as a toolchain with all the patches writes it.
    reads_native = scratch.run(program, scratch.sources / "native.mlirbc").stdout == original
    return f"stores maps {maps}, small floats {floats}; {'reads' if reads_native else 'cannot read'} native files"


def type_walk(scratch: ScratchProject) -> str:
    _require_mlir(scratch)
    if "mlirTypeWalk" not in (scratch.toolchain.prefix / "include/mlir-c/IR.h").read_text(encoding="utf-8"):
        raise Absent("mlir-c/IR.h has no mlirTypeWalk")
    return scratch.output(scratch.build("walk")).strip()


PROBES: dict[str, Callable[[ScratchProject], str]] = {
    "SDK": sdk,
    "options": options,
    "C++ standards": cxx_standards,
    "lit project": lit_project,
    "JIT": jit,
    "NVPTX": nvptx,
    "AMDGPU": amdgpu,
    "index arithmetic": index_arithmetic,
    "bytecode": bytecode,
    "type walk": type_walk,
}
"""Each returns what it saw, or raises."""


def run_probes(site: Site, toolchain: Toolchain, names: Collection[str] = PROBES) -> list[ProbeResult]:
    results: list[ProbeResult] = []
    temporary = Path(tempfile.gettempdir())
    require_buildable(temporary, "the temporary folder", "Point TMPDIR at another.")
    require_buildable(site.data, "the folder", "Move or rename it.")
    require_usable_prefix(toolchain.prefix)
    with temporary_folder(temporary, "toyforge-probes-") as folder, console.progress("Probing") as meter:
        scratch = ScratchProject(toolchain, site, folder)
        for name in names:
            meter.update(len(results), len(names), name)
            results.append(_run(name, scratch))
    return results


def require_basics(site: Site, toolchain: Toolchain) -> None:
    for result in run_probes(site, toolchain, site.catalog.basic_probes):
        if result.status != "pass":
            raise ToolchainError(
                f"{toolchain} did not pass the {result.probe} probe, so it was not installed",
                "`toyforge doctor` checks the platform.",
                result.detail,
            )


def _run(name: str, scratch: ScratchProject) -> ProbeResult:
    try:
        return ProbeResult(name, "pass", PROBES[name](scratch))
    except Absent as reason:
        return ProbeResult(name, "absent", str(reason))
    except Failed as reason:
        return ProbeResult(name, "fail", str(reason))
    except (CannotRun, OSError) as reason:
        return ProbeResult(name, "cannot run", str(reason))
