"""The parts that there are, and which of them a toolchain lacks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toyforge.base import console
from toyforge.base.errors import UsageError, suggest
from toyforge.toolchain.catalog import Catalog
from toyforge.toolchain.model import TOOLS_FOLDER, Toolchain
from toyforge.toolchain.parts import source_files


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    made_of: Literal["packages", "libraries", "source"]
    """Conda's packages, what the toolchain and other parts have, or also the release's source."""
    cpu_seconds: int
    megabytes: int
    """On disk. docs/parts.md says how both figures were measured."""
    needs: tuple["Part", ...] = ()

    @property
    def cost(self) -> str:
        work = "a download" if self.made_of == "packages" else f"about {self.cpu_seconds} CPU seconds"
        source = ", from LLVM's source" if self.made_of == "source" else ""
        return f"{work}{source}, and {console.size(self.megabytes * 1e6)} of disk"


PYTHON = Part("python-interpreter", "Python with nanobind, pybind11 and NumPy", "packages", 0, 280)
BINDINGS = Part("python-bindings", "what a project's Python bindings are built from", "source", 5, 7, (PYTHON,))
PACKAGE = Part("python-package", "the Python package `mlir`", "libraries", 90, 150, (BINDINGS,))
TOOLS = Part("mlir-tools", "mlir-opt, mlir-runner, mlir-translate and libMLIR", "libraries", 7, 170)
RUNTIME = Part("runtime-libraries", "MLIR's runtime libraries", "source", 20, 2)
GTEST = Part("gtest", "llvm_gtest, for add_unittest", "source", 20, 3)
CLANGD = Part("clangd", "clangd, clang-format and clang-tidy", "packages", 0, 480)
PARTS = {part.name: part for part in (PYTHON, BINDINGS, PACKAGE, TOOLS, RUNTIME, GTEST, CLANGD)}

PROGRAMS = ("mlir-opt", "mlir-runner", "mlir-translate")
RUNTIME_LIBRARIES = ("mlir_async_runtime", "mlir_c_runner_utils", "mlir_float16_utils", "mlir_runner_utils")


def part_named(name: str) -> Part:
    if name.lower() not in PARTS:
        raise UsageError(f"there is no part named {name}", suggest(name, PARTS))
    return PARTS[name.lower()]


def lacked_by(toolchain: Toolchain, catalog: Catalog) -> list[Part]:
    """Return the parts that the toolchain lacks, and that can be made for it."""
    manifest = toolchain.manifest

    def has(pattern: str) -> bool:
        return any(toolchain.prefix.glob(pattern)) or any(toolchain.prefix.glob(f"{TOOLS_FOLDER}/{pattern}"))

    has_source = bool(source_files.kept_in(toolchain.prefix) or source_files.releases_for(manifest, catalog))
    lacks_bindings = manifest.has_mlir and has_source and not has("src/python/MLIRPythonSources*")
    is_lacking = {
        PYTHON: lacks_bindings,
        BINDINGS: lacks_bindings,
        PACKAGE: lacks_bindings and has("lib*/objects*/obj.MLIRCAPIRegisterEverything"),
        TOOLS: manifest.kind == "prebuilt" and has("lib/libMLIRMlirOptMain.a") and not has("lib/libMLIR.so*"),
        RUNTIME: manifest.has_mlir and has_source and not has("lib*/libmlir_runner_utils.so*"),
        # A project that has GoogleTest among its packages gets that one.
        GTEST: has_source and not (has("lib*/libllvm_gtest.*") or has("lib/libgmock.so")),
        CLANGD: manifest.kind != "external" and not has("bin/clangd"),
    }
    return [part for part in PARTS.values() if is_lacking[part]]


def links_to(part: Part, version: str) -> dict[Path, Path]:
    """Return where the overlay shows the part's files, with the place of each in the part."""

    def libraries(*names: str) -> dict[str, str]:
        endings = ("so", f"so.{'.'.join(version.split('.')[:2])}")
        return {f"lib/lib{name}.{ending}": f"lib/lib{name}.so" for name in names for ending in endings}

    links = {
        PACKAGE: {"python_packages/mlir_core": ".", "tools/mlir/python_packages/mlir_core": "."},
        TOOLS: {f"bin/{name}": f"bin/{name}" for name in PROGRAMS} | libraries("MLIR"),
        RUNTIME: libraries(*RUNTIME_LIBRARIES),
    }
    return {Path(link): Path(part.name, file) for link, file in links.get(part, {}).items()}
