"""The quick check that a toolchain is whole and runs on this machine."""

from toyforge.base.errors import ToolchainError
from toyforge.execution.command import command
from toyforge.execution.host import Host
from toyforge.toolchain.model import Toolchain, cmake_config

_PROGRAMS = ("mlir-tblgen", "clang++", "ld.lld", "cmake", "ninja", "ccache")


def check_usable(toolchain: Toolchain) -> None:
    cmake_config(toolchain.prefix, "mlir", "MLIRConfig.cmake")
    for needed in ("include/mlir/IR/OpBase.td", "bin/mlir-tblgen"):
        if not (toolchain.prefix / needed).exists():
            raise ToolchainError(f"{toolchain} has no {needed}", "Install it again, with MLIR's headers and tools.")
    for program in (folder / name for folder in toolchain.tool_folders for name in _PROGRAMS):
        if program.exists() and (result := Host().capture(command(program, "--version"), timeout=60)).status:
            raise ToolchainError(
                f"{program.name} of {toolchain} does not run on this machine",
                "`toyforge doctor` checks the platform.",
                result.stderr,
            )
