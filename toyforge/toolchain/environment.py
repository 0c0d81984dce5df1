"""A build environment: a toolchain, an executor that can reach it, and the variables that lead CMake to it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from toyforge.base import documents
from toyforge.process.command import Command, Executor, command
from toyforge.process.host import Host
from toyforge.toolchain.model import Toolchain, require_usable_prefix
from toyforge.toolchain.overlay import IMAGE_OVERLAY, ensure_overlay, variables_of
from toyforge.toolchain.parts.folders import IMAGE_PARTS, folder_for
from toyforge.toolchain.site import Site

IMAGE_ENTRYPOINT = Path("/opt/toyforge/entrypoint.sh")


@dataclass(frozen=True)
class Folders:
    """Where one project is."""

    root: Path
    source: Path
    build: Path


@dataclass(frozen=True)
class BuildEnvironment:
    toolchain: Toolchain
    executor: Executor
    environment: Mapping[str, str]
    """The variables of every command."""
    jobs: int
    overlay: Path = IMAGE_OVERLAY
    parts_folder: Path = IMAGE_PARTS
    """Where the overlay's link to the parts leads, as this process sees it."""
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


def host_environment(site: Site, folders: Folders, toolchain: Toolchain, jobs: int) -> BuildEnvironment:
    require_usable_prefix(toolchain.prefix)
    place = "image" if IMAGE_ENTRYPOINT.exists() else "host"
    overlay = ensure_overlay(site, toolchain)
    variables = build_variables(site, folders, toolchain, place) | variables_of(overlay, toolchain)
    parts = IMAGE_PARTS if overlay == IMAGE_OVERLAY else folder_for(site.cache, toolchain)
    return BuildEnvironment(toolchain, Host(), variables | {"TOY_PYTHON": sys.executable}, jobs, overlay, parts)


def build_variables(site: Site, folders: Folders, toolchain: Toolchain, place: str) -> dict[str, str]:
    """Return what a build needs wherever it runs. `place` says where that is, and starts the name of its tree."""
    manifest, compiler_cache = toolchain.manifest, site.compiler_cache
    # A CMake cache is good for one set of paths, so each set has its own tree and none is ever stale.
    paths = (toolchain.prefix, folders.source, folders.build)
    key = documents.fingerprint([manifest.identity, *map(str, paths), compiler_cache.is_shared])
    return {
        "CMAKE_PREFIX_PATH": str(toolchain.prefix),
        "TOY_BUILD_TREE": f"{place}-{manifest.name}-{key[:8]}",
        **compiler_cache.variables(site.cache, folders.root),
        **({} if compiler_cache.enabled else {"CCACHE_DISABLE": "1"}),
    }
