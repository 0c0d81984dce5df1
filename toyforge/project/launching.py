"""The variables under which ninja's compiles go through ccache and the launcher."""

import os
from pathlib import Path

import msgspec

from toyforge.base.files import write_if_changed
from toyforge.base.workspace import PACKAGE, Workspace
from toyforge.project.precompile.records import BUILD_VARIABLE, LOCATION_FILE, Build
from toyforge.project.precompile.store import Store
from toyforge.toolchain import compiler_cache
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.overlay import LAUNCHER

CCACHE_LOG = "ccache.log"


def compile_variables(environment: BuildEnvironment, debug: bool, scratch: Path, profile: bool) -> dict[str, str]:
    """`scratch` is a folder that lasts as long as the build. A profile's raw data goes there."""
    workspace, settings = environment.workspace, environment.workspace.settings
    # ccache maps a file there into memory, and dies of a bus error if a crash has left that file cut short.
    variables = {"CCACHE_TEMPDIR": compiler_cache.for_ccache(scratch)}
    if profile:
        variables["CCACHE_STATSLOG"] = compiler_cache.for_ccache(scratch / CCACHE_LOG)
    # distcc's machines have neither the launcher nor the headers.
    if settings.distcc_hosts:
        return variables
    precompiles = bool(settings.project and settings.precompile)
    if precompiles:
        write_if_changed(environment.tree(debug) / LOCATION_FILE, os.fsencode(environment.tree(debug)))
        variables |= {"CCACHE_DEPEND": "1", "CCACHE_ABSSTDERR": "1"}
        # Debug information holds the clone's path anyway.
        if not debug:
            variables["CCACHE_BASEDIR"] = compiler_cache.for_ccache(workspace.root)
    if precompiles or profile:
        build = Build(
            root=str(workspace.root),
            tree=str(environment.tree(debug)),
            toolchain=str(environment.toolchain.prefix),
            cache=str(compiler_cache.precompiled_folder(workspace.cache)),
            cache_bytes=settings.precompiled_bytes,
            precompiles=precompiles,
            profile=str(scratch) if profile else None,
        )
        encoded = msgspec.json.encode(build).decode()
        variables |= {"CCACHE_PREFIX": LAUNCHER, BUILD_VARIABLE: encoded, "TOY_PACKAGES": str(PACKAGE.parent)}
    return variables


def store_of(workspace: Workspace) -> Store:
    return Store(compiler_cache.precompiled_folder(workspace.cache))
