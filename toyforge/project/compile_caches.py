"""The variables under which CMake's checks, and ninja's compiles and links, go through caches and launchers."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from toyforge.base.documents import DoneMark
from toyforge.base.files import write_if_changed
from toyforge.base.locations import PACKAGE
from toyforge.precompile.header_cache import HeaderCache
from toyforge.precompile.records import BUILD_VARIABLE, LOCATION_FILE, MALLOC_FOR_LLVM, Build
from toyforge.project.detection import ensure_detection
from toyforge.project.model import Project
from toyforge.project.trees import OWN_FOLDER
from toyforge.toolchain import compiler_cache
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.overlay import LAUNCHER

CCACHE_LOG = "ccache.log"

_CCACHE_FOLDER = f"{OWN_FOLDER}/ccache"
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_SECONDS_BETWEEN_SHRINKS = 3600


@contextmanager
def ccache_files_kept(tree: Path) -> Iterator[None]:
    """Keep ccache's file of inodes from one build to the next, which spares it hashing LLVM's headers again.

    ccache maps that file into memory, and dies of a bus error if a crash has cut it short. So it is kept only if it
    is as the last build left it, on a machine that has not restarted.
    """
    folder = tree / _CCACHE_FOLDER

    def mark() -> DoneMark:
        sizes = {path.name: path.stat().st_size for path in folder.glob("*")}
        return DoneMark(tree / OWN_FOLDER / "ccache-intact", [_BOOT_ID.read_text(), sizes])

    if not mark().is_current:
        shutil.rmtree(folder, ignore_errors=True)
    try:
        yield
    finally:
        with suppress(OSError):
            mark().set()


def configure_variables(project: Project, environment: BuildEnvironment) -> dict[str, str]:
    workspace = project.workspace
    notes = {"TOY_NOTES_IN": str(header_cache_in(workspace.cache).notes)} if workspace.settings.precompile else {}
    return notes | ensure_detection(workspace, environment)


def compile_variables(
    project: Project, environment: BuildEnvironment, tree: Path, scratch: Path, profile: bool
) -> dict[str, str]:
    """`scratch` is a folder that lasts as long as the build. A profile's raw data goes there."""
    workspace, settings = project.workspace, project.workspace.settings
    variables = {"CCACHE_TEMPDIR": compiler_cache.for_ccache(tree / _CCACHE_FOLDER)}
    if profile:
        variables["CCACHE_STATSLOG"] = compiler_cache.for_ccache(scratch / CCACHE_LOG)
    if not (project.uses_launcher or profile):
        return variables
    manifest = environment.toolchain.manifest
    build = Build(
        root=str(workspace.root),
        tree=str(tree),
        toolchain=str(environment.toolchain.prefix),
        toolchain_identity=None if manifest.kind == "external" else manifest.identity,
        overlay=str(environment.overlay),
        cache=str(compiler_cache.precompiled_folder(workspace.cache)),
        cache_bytes=settings.precompiled_bytes,
        distcc=environment.environment.get("CCACHE_PREFIX"),
        profile=str(scratch) if profile else None,
    )
    if project.uses_launcher:
        write_if_changed(tree / LOCATION_FILE, os.fsencode(tree))
        build = msgspec.structs.replace(
            build,
            # distcc's machines do not have the headers.
            precompiles=settings.precompile and not build.distcc,
            asks_ccache=settings.ccache,
            shares=settings.precompile or compiler_cache.CompilerCache.of(settings).is_shared,
        )
        # A ccache that the project itself puts before the compiler then only hands over to the launcher.
        variables["CCACHE_DISABLE"] = "1"
        variables |= {"TOY_ARCHIVES_ONCE": "1", "TOY_MALLOC": MALLOC_FOR_LLVM} if settings.precompile else {}
    encoded = msgspec.json.encode(build).decode()
    return variables | {"CCACHE_PREFIX": LAUNCHER, BUILD_VARIABLE: encoded, "TOY_PACKAGES": str(PACKAGE.parent)}


def hold_cache_to_limit(cache: Path, limit: int, tree: Path) -> None:
    """Measuring the cache takes a while. Without a new header or limit, only its notes grow, and slowly."""
    store = header_cache_in(cache)
    period = time.time() // _SECONDS_BETWEEN_SHRINKS
    mark = DoneMark(tree / OWN_FOLDER / "cache-measured", [limit, period, sorted(map(str, store.folder.glob("*")))])
    if not mark.is_current:
        store.shrink_to(limit)
        mark.set()


def header_cache_in(cache: Path) -> HeaderCache:
    return HeaderCache(compiler_cache.precompiled_folder(cache))
