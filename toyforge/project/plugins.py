"""A project's plugins, and the toolchain's program that loads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import ToolchainError
from toyforge.project.driver import Driver
from toyforge.project.model import Project
from toyforge.project.ninja_graph import files_behind
from toyforge.project.parts import program_of_toolchain
from toyforge.project.targets import read_targets
from toyforge.toolchain.environment import BuildEnvironment

# Each entry point, with the program and the option that load it.
_LOADERS = {
    "mlirGetDialectPluginInfo": ("mlir-opt", "--load-dialect-plugin"),
    "mlirGetPassPluginInfo": ("mlir-opt", "--load-pass-plugin"),
    "llvmGetPassPluginInfo": ("opt", "--load-pass-plugin"),
}
LLVM_HOST = "opt"
_PIPELINE_FLAG = re.compile(r"--?(pass-pipeline|p)(=|$)")


@dataclass(frozen=True)
class Plugin:
    """One entry point of a library, which may have several."""

    target: str
    host: str
    flag: str


def find_plugins(environment: BuildEnvironment, tree: Path, target: str | None) -> list[Plugin]:
    """Return those of this target, or else of all that are built by default. Dialects come before passes."""
    wanted = files_behind(tree, [target or "all"])
    shared = (each for each in read_targets(tree).values() if each.kind in ("MODULE_LIBRARY", "SHARED_LIBRARY"))
    own = (each for each in shared if (each.name == target if target else not each.is_fetched))
    libraries = {each.name: tree / each.file for each in own if each.file in wanted}
    exported = {name: _exported_by(environment, path) for name, path in libraries.items()}
    return [
        Plugin(name, host, f"{option}={path}")
        for entry_point, (host, option) in _LOADERS.items()
        for name, path in libraries.items()
        if entry_point in exported[name]
    ]


def host_of(project: Project, environment: BuildEnvironment, plugins: list[Plugin]) -> Driver:
    """Return the toolchain's program with all plugins for it. MLIR's win over LLVM's."""
    host = plugins[0].host
    loaded = [each for each in plugins if each.host == host]
    if not (program := program_of_toolchain(project, environment, host)):
        names = ", ".join(dict.fromkeys(each.target for each in loaded))
        raise ToolchainError(
            f"{environment.toolchain} has no {host}, which is needed to load the project's plugins: {names}",
            "Choose a toolchain that has it with --toolchain. `toyforge toolchain-list` shows the choices.",
        )
    # opt would write bitcode.
    flags = [*(each.flag for each in loaded), *(["-S"] if host == LLVM_HOST else [])]
    return Driver(program, flags=flags)


def advice_after_failure(tool: Driver, flags: Sequence[str]) -> str:
    """mlir-opt makes a flag for each pass before it loads any plugin."""
    has_passes = tool.path.name != LLVM_HOST and any(flag.startswith("--load-pass-plugin") for flag in tool.flags)
    if has_passes and flags and not any(map(_PIPELINE_FLAG.match, flags)):
        return "mlir-opt knows a plugin's pass only in a pipeline: `-- --pass-pipeline='builtin.module(NAME)'`."
    return ""


def _exported_by(environment: BuildEnvironment, library: Path) -> set[str]:
    """A library that loads plugins has the same names among its bytes, so only its symbols tell."""
    if b"PluginInfo" not in library.read_bytes():
        return set()
    for program in ("llvm-nm", "nm"):
        listed = environment.executor.capture(environment.command(program, "--dynamic", "--defined-only", library))
        if not listed.status:
            return {word.partition("@")[0] for word in listed.stdout.split()}
    raise ToolchainError(f"neither llvm-nm nor nm can list the symbols of {library}", details=listed.stderr)
