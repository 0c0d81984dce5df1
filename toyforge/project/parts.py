"""Finds out which parts of the SDK a build, a test run or a command needs, and has those made."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import BuildError, ChecksumError, DownloadError, ToolchainError, UsageError
from toyforge.project.model import Project
from toyforge.project.ninja_graph import GRAPH_NAME, files_behind
from toyforge.project.toolchains import environment_with, site_of
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.parts import kinds
from toyforge.toolchain.parts.kinds import Part
from toyforge.toolchain.parts.supply import Supply

# llvm/overlay/ToyforgeParts.cmake says this.
_ASKED_FOR = re.compile(r"toyforge has yet to make ([\w-]+)\.")
_KNOWN_BY = {kinds.TOOLS: kinds.PROGRAMS, kinds.RUNTIME: kinds.RUNTIME_LIBRARIES, kinds.CLANGD: ("clangd",)}


def supply_for(project: Project, environment: BuildEnvironment) -> Supply:
    return Supply(site_of(project.workspace), environment)


def supply_on_host(project: Project, toolchain: Toolchain) -> Supply:
    return supply_for(project, environment_with(project, toolchain))


def provide_named(project: Project, toolchain: Toolchain, parts: Sequence[Part]) -> None:
    """Make the parts that the user has asked for. The container takes them from the host."""
    for part in parts:
        if part not in (supply := supply_on_host(project, toolchain)).lacking:
            raise ToolchainError(
                f"{toolchain} takes no part {part.name}: it has its own, or lacks what that is made from",
                "`toyforge doctor` lists its parts, and docs/parts.md says what each is made from.",
            )
        supply.ensure(part)


def provide_if_used(project: Project, environment: BuildEnvironment, part: Part) -> None:
    """Make the part if the project's CMake code or tests name one of its files."""
    supply = supply_for(project, environment)
    if not project.is_self_contained and supply.is_pending(part):
        # A build with nothing to do would notice the time of this import.
        from toyforge.project.llvm_needs import targets_needed

        if set(_KNOWN_BY[part]) & set(targets_needed(project.workspace.root)):
            try:
                supply.ensure(part)
            except (ChecksumError, DownloadError, UsageError) as error:
                # Many a lit configuration names files that no test loads.
                console.warn(f"{error.cause}, so any test that needs {part.title} will fail. {error.remedy}")


def program_of_toolchain(project: Project, environment: BuildEnvironment, name: str) -> Path | None:
    """Return the toolchain's own program, from a part if need be. The system's would be of another LLVM."""
    supply = supply_for(project, environment)
    if name in kinds.PROGRAMS and kinds.TOOLS in supply.lacking:
        supply.ensure(kinds.TOOLS)
        return supply.place_of(kinds.TOOLS) / "bin" / name
    program = environment.toolchain.prefix / "bin" / name
    return None if environment.executor.capture(environment.command("test", "-x", program)).status else program


def provide_asked_for(project: Project, environment: BuildEnvironment, error: BuildError) -> bool:
    """Make the part for which CMake has stopped. Return False if it has stopped for another reason."""
    supply, asked = supply_for(project, environment), _ASKED_FOR.search(error.details)
    if not (asked and (part := kinds.PARTS.get(asked[1])) and supply.is_pending(part)):
        return False
    supply.ensure(part)
    return True


def provide_inputs(project: Project, environment: BuildEnvironment, tree: Path, targets: Sequence[str]) -> None:
    """Make the parts with files that these targets are built from."""
    supply, graph = supply_for(project, environment), (tree / GRAPH_NAME).read_bytes()
    for part in (each for each in kinds.PARTS.values() if f"/parts/{each.name}/".encode() in graph):
        if supply.is_pending(part):
            inputs = files_behind(tree, [*targets, GRAPH_NAME], with_order_only=True)
            if any(name.startswith(f"{supply.place_of(part)}/") for name in inputs):
                supply.ensure(part)


def provide_mentioned(project: Project, environment: BuildEnvironment, texts: Iterable[str]) -> None:
    """Make the parts with a file that a command or a script mentions."""
    supply, text = supply_for(project, environment), "\n".join(texts)
    for part, names in _KNOWN_BY.items():
        if re.search(rf"(?<![\w-])(lib)?({'|'.join(names)})(?![\w-])", text):
            supply.ensure(part)
