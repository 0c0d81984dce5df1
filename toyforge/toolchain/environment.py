"""A build environment: a toolchain, an executor that can reach it, and the variables that lead CMake to it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from toyforge.base import documents
from toyforge.base.workspace import Workspace
from toyforge.process.command import Command, Executor, command
from toyforge.process.host import Host
from toyforge.toolchain import compiler_cache, select
from toyforge.toolchain.model import Toolchain, require_usable_prefix
from toyforge.toolchain.overlay import IMAGE_OVERLAY, ensure_overlay, variables_of

IMAGE_ENTRYPOINT = Path("/opt/toyforge/entrypoint.sh")


@dataclass(frozen=True)
class BuildEnvironment:
    toolchain: Toolchain
    executor: Executor
    environment: Mapping[str, str]
    """The variables of every command."""
    jobs: int
    overlay: Path = IMAGE_OVERLAY
    mounted_root: Path | None = None
    """The project's folder, if commands run in a container that has mounted it."""

    @property
    def in_container(self) -> bool:
        return self.mounted_root is not None

    @property
    def tree_name(self) -> str:
        return self.environment["TOY_BUILD_TREE"]

    def with_variables(self, more: Mapping[str, str]) -> Self:
        return replace(self, environment={**self.environment, **more})

    def command(self, *argv: str | Path, cwd: Path | None = None) -> Command:
        return command(*argv, cwd=cwd, env=self.environment)


def host_environment(workspace: Workspace) -> BuildEnvironment:
    workspace.require_buildable()
    toolchain = select.ensure(workspace)
    require_usable_prefix(toolchain.prefix)
    place = "image" if IMAGE_ENTRYPOINT.exists() else "host"
    overlay = ensure_overlay(workspace, toolchain)
    variables = build_variables(workspace, toolchain, place) | variables_of(overlay, toolchain)
    return BuildEnvironment(toolchain, Host(), variables | {"TOY_PYTHON": sys.executable}, workspace.jobs, overlay)


def build_variables(workspace: Workspace, toolchain: Toolchain, place: str) -> dict[str, str]:
    settings = workspace.settings
    # A CMake cache is good for one set of paths, so each set has its own tree and none is ever stale.
    paths = [toolchain.manifest.identity, str(toolchain.prefix), str(workspace.source), str(workspace.build)]
    tree = (
        f"{place}-{toolchain.manifest.name}-{documents.fingerprint([*paths, compiler_cache.is_shared(settings)])[:8]}"
    )
    return {
        "CMAKE_PREFIX_PATH": str(toolchain.prefix),
        "TOY_BUILD_TREE": tree,
        **compiler_cache.compiler_cache_environment(settings, workspace.cache, workspace.root),
        **({} if settings.ccache else {"CCACHE_DISABLE": "1"}),
    }
