"""Where builds happen: a toolchain, and an executor that can reach it."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.workspace import Workspace
from toyforge.execution.command import Command, Executor, command
from toyforge.execution.host import Host
from toyforge.toolchain import select, sharing
from toyforge.toolchain.model import Toolchain, require_usable_prefix


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    toolchain: Toolchain
    executor: Executor
    environment: Mapping[str, str]
    """What the CMake presets need."""

    def tree(self, debug: bool = False) -> Path:
        return self.workspace.build / "trees" / (self.environment["TOY_BUILD_TREE"] + "-debug" * debug)

    def command(self, *argv: str | Path, cwd: Path | None = None) -> Command:
        return command(*argv, cwd=cwd, env=self.environment)


@contextmanager
def open_site(workspace: Workspace, inputs: Sequence[Path] = ()) -> Iterator[Site]:
    """`inputs` are the files outside the workspace that commands will read."""
    if not workspace.settings.container:
        yield host_site(workspace)
        return
    workspace.require_buildable()
    from toyforge.workflows.in_container import container_site

    with container_site(workspace, inputs) as site:
        yield site


def host_site(workspace: Workspace) -> Site:
    workspace.require_buildable()
    toolchain = select.ensure(workspace)
    require_usable_prefix(toolchain.prefix)
    # The image names a build tree for plain CMake, which tells that toyforge itself runs in there.
    place = "image" if os.environ.get("TOY_BUILD_TREE", "").startswith("image-") else "host"
    environment = {"PATH": toolchain.search_path, "TOY_PYTHON": sys.executable}
    return Site(workspace, toolchain, Host(), environment | build_environment(workspace, toolchain, place))


def build_environment(workspace: Workspace, toolchain: Toolchain, place: str) -> dict[str, str]:
    settings = workspace.settings
    # A CMake cache is good for one set of paths, so each set has its own tree and none is ever stale.
    paths = [toolchain.manifest.identity, str(toolchain.prefix), str(workspace.project), str(workspace.build)]
    tree = f"{place}-{toolchain.manifest.name}-{documents.fingerprint([*paths, sharing.is_shared(settings)])[:8]}"
    return {
        "CMAKE_PREFIX_PATH": str(toolchain.prefix),
        "TOY_BUILD_TREE": tree,
        **sharing.compiler_cache_environment(settings, workspace.cache, workspace.root),
        **({} if settings.ccache else {"CCACHE_DISABLE": "1"}),
    }
