"""The probes. Each returns what it saw, or raises."""

import math
import os
import shutil
from collections.abc import Callable

from toyforge.toolchain.probes.scratch_project import Absent, Failed, ScratchProject

_ELF_MACHINE_AMDGPU = 224


def _expect(actual: object, expected: object, what: str) -> None:
    if actual != expected:
        raise Failed(f"{what} is {actual}, not {expected}")


def sdk(bench: ScratchProject) -> str:
    includes = bench.toolchain.prefix / "include"
    generated = bench.output(bench.own_tool("mlir-tblgen"), "-gen-op-decls", "-I", includes, bench.sources / "sdk.td")
    if "class PingOp" not in generated:
        raise Failed("mlir-tblgen did not write the operation's class")
    bench.output(bench.build("sdk"))
    return "TableGen runs; a program configures, links and starts"


def options(bench: ScratchProject) -> str:
    def describe(version: str, assertions: bool, rtti: bool) -> str:
        return f"{version}, assertions {'on' if assertions else 'off'}, RTTI {'on' if rtti else 'off'}"

    version, assertions, rtti = bench.output(bench.build("sdk")).split()
    actual, manifest = describe(version, assertions == "1", rtti == "1"), bench.toolchain.manifest
    _expect(actual, describe(manifest.version, manifest.assertions, manifest.rtti), "against the manifest, the build")
    return actual


def cxx_standards(bench: ScratchProject) -> str:
    for standard in (17, 20, 23):
        try:
            reported, *types = bench.output(bench.build(f"cxx{standard}")).split()
        except Failed as reason:
            raise Failed(f"as C++{standard}, {reason}") from None
        # A compiler that is older than a standard gives the year of a draft.
        if not standard - 3 < int(reported) <= standard or types != ["i32", "i8"]:
            raise Failed(f"as C++{standard}, the program says {reported} {' '.join(types)}")
    return "MLIR's ranges work with the C++ library as C++17, 20 and 23"


def lit_project(bench: ScratchProject) -> str:
    for tool in ("FileCheck", "count", "not"):
        if not shutil.which(tool, path=os.pathsep.join(map(str, bench.toolchain.tool_folders))):
            raise Absent(f"the toolchain has no {tool}, which lit suites need")
    if "Passed: 1" not in bench.build_as_a_user("project", "check-ordinary"):
        raise Failed("lit did not run the test")
    return "an ordinary project configures, links LLVMSupport and passes its lit suite"


def jit(bench: ScratchProject) -> str:
    result = bench.output(bench.build("execute"), bench.sources / "jit.mlir").strip()
    _expect(result, str(math.factorial(12)), "12!")
    return f"native code computes 12! = {result}"


def nvptx(bench: ScratchProject) -> str:
    target = ("-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_70")
    text = bench.output(bench.own_tool("llc"), *target, "-o", "-", bench.sources / "nvptx.ll")
    for wanted in (".target sm_70", ".entry square", "mul.rn.f32", "st.global"):
        if wanted not in text:
            raise Failed(f"the PTX has no `{wanted}`")
    return "a kernel compiles to PTX for sm_70"


def amdgpu(bench: ScratchProject) -> str:
    target = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj")
    bench.output(bench.own_tool("llc"), *target, "-o", "kernel.o", bench.sources / "amdgpu.ll")
    elf = (bench.folder / "kernel.o").read_bytes()
    _expect((elf[:4], int.from_bytes(elf[18:20], "little")), (b"\x7fELF", _ELF_MACHINE_AMDGPU), "the object's kind")
    if b"square.kd" not in elf:
        raise Failed("the object has no kernel descriptor")
    return "a kernel compiles to an object for gfx90a"


def index_arithmetic(bench: ScratchProject) -> str:
    execute = bench.build("execute")
    bench.output(execute, bench.sources / "index.mlir")
    _expect(bench.output(execute, bench.sources / "index-run.mlir").strip(), "75269748", "the gathered number")
    refusal = bench.run(execute, bench.sources / "index-refused.mlir")
    if refusal.status != 1 or "arith.cmpi" not in refusal.stderr:
        raise Failed("an integer compare of floats was not refused")
    return "verifies, runs right, and refuses floats"


def bytecode(bench: ScratchProject) -> str:
    program = bench.build("bytecode")
    original = bench.output(program, bench.sources / "bytecode.mlir", "saved.mlirbc")
    _expect(bench.output(program, "saved.mlirbc"), original, "after a round trip, the IR")
    saved = (bench.folder / "saved.mlirbc").read_bytes()
    maps, floats = ("as text" if spelling in saved else "natively" for spelling in (b"affine_map", b"f8E4M3FN"))
    # This file is bytecode.mlir, as a toolchain with all the patches writes it.
    reads_native = bench.run(program, bench.sources / "native.mlirbc").stdout == original
    return f"stores maps {maps}, small floats {floats}; {'reads' if reads_native else 'cannot read'} native files"


def type_walk(bench: ScratchProject) -> str:
    if "mlirTypeWalk" not in (bench.toolchain.prefix / "include/mlir-c/IR.h").read_text(encoding="utf-8"):
        raise Absent("mlir-c/IR.h has no mlirTypeWalk")
    return bench.output(bench.build("walk")).strip()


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
