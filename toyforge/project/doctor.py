"""Looks for what would stop toyforge on this machine. Installs nothing and changes nothing."""

import os
import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toyforge.base import console, machine
from toyforge.base.errors import DISK_FULL_REMEDY, ToyforgeError
from toyforge.base.files import disk_usage, free_space, nearest_existing
from toyforge.base.locations import writable_cache
from toyforge.project.compile_caches import header_cache_in
from toyforge.project.model import Project
from toyforge.project.toolchains import resolver_for
from toyforge.toolchain import install
from toyforge.toolchain.builtin_pin import BuiltinSource, typical_packages
from toyforge.toolchain.catalog import CondaDefaults
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.conda import cxx_library
from toyforge.toolchain.conda.packages import PackageSet
from toyforge.toolchain.model import PINNED, Toolchain, host_platform, repair_remedy
from toyforge.toolchain.named_pin import NamedPin
from toyforge.toolchain.parts.folders import made_for
from toyforge.toolchain.parts.kinds import lacked_by
from toyforge.toolchain.probes import run_probes
from toyforge.toolchain.resolve import Chosen, Resolver
from toyforge.toolchain.site import Site
from toyforge.toolchain.store import Store

_SPACE_TO_BUILD = 1_000_000_000
_MEMORY_TO_BUILD = 1_500_000_000
_IGNORED_VARIABLES = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX")

Level = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    topic: str
    level: Level
    text: str
    remedy: str = ""


def examine(project: Project) -> list[Finding]:
    workspace, resolver = project.workspace, resolver_for(project.workspace)
    site, settings = resolver.site, workspace.settings
    toolchain = packages = None
    try:
        chosen = resolver.resolve()
        toolchain, packages = install.find(chosen), _locked_packages(chosen)
        about_toolchain = list(_installed(project, resolver, toolchain)) if toolchain else [_missing(chosen)]
    except ToyforgeError as error:
        about_toolchain = [Finding("toolchain", "problem", error.cause, error.remedy)]
    return [
        _project(project.source, workspace.build),
        _platform(site.catalog.conda.glibc),
        _memory(),
        *_paths(project),
        _cache(site.cache, None if toolchain else packages or typical_packages(site)),
        _compiles(site.cache, settings.precompiled_bytes),
        _disk("workspace", workspace.build, _SPACE_TO_BUILD),
        *about_toolchain,
        *(_parts(site, toolchain) if toolchain else ()),
        *_cxx_library(site.catalog.conda, resolver.name_of(), packages, toolchain),
        *_damaged(Store(site)),
        *_strays(toolchain),
        _engine(is_needed=settings.container),
    ]


def _locked_packages(chosen: Chosen) -> PackageSet | None:
    """Return the conda packages that the choice asks for, if they are known without the network."""
    if isinstance(chosen, Toolchain | BuiltinSource):
        return None
    lock = chosen.read_lock()
    return lock.entry.conda if lock.covers_host else None


def _project(source: Path, build: Path) -> Finding:
    if (source / "CMakeLists.txt").is_file():
        return Finding("project", "ok", f"{source}, built in {build / 'trees'}")
    return Finding("project", "problem", f"{source} has no CMakeLists.txt", "Mend `project: source:`.")


def _platform(oldest_glibc: str) -> Finding:
    library, version = platform.libc_ver()
    text = f"{host_platform()}, {library or 'no glibc'} {version}, Python {platform.python_version()}"
    if library == "glibc" and list(map(int, version.split("."))) >= list(map(int, oldest_glibc.split("."))):
        return Finding("platform", "ok", text)
    remedy = f"The toolchains need Linux with glibc {oldest_glibc} or later. Use --container, or --toolchain PREFIX."
    return Finding("platform", "problem", text, remedy)


def _memory() -> Finding:
    text = f"{machine.cores()} cores, {console.size(machine.memory())} of memory"
    if machine.memory() >= _MEMORY_TO_BUILD:
        return Finding("machine", "ok", text)
    return Finding("machine", "warning", text, "A compile may be killed. Raise the limit, or add swap.")


def _paths(project: Project) -> Iterator[Finding]:
    try:
        project.require_buildable()
    except ToyforgeError as error:
        yield Finding("path", "problem", error.cause, error.remedy)


def _cache(cache: Path, to_install: PackageSet | None) -> Finding:
    """Once it holds the toolchain, the cache need not be this user's to write."""
    if to_install:
        return _disk("cache", cache, to_install.space_to_install)
    return _disk("cache", writable_cache(cache), _SPACE_TO_BUILD)


def _compiles(cache: Path, limit: int) -> Finding:
    headers, objects = header_cache_in(cache).size(), disk_usage(ccache_folder(cache))
    precompiled = f"{console.size(headers)} of precompiled headers (at most {console.size(limit)})"
    return Finding("compiles", "ok", f"{precompiled}, {console.size(objects)} in ccache")


def _disk(topic: str, folder: Path, needed: int) -> Finding:
    if not os.access(nearest_existing(folder), os.W_OK):
        return Finding(
            topic, "problem", f"{folder} is not writable", "Mend its permissions; TOYFORGE_HOME moves the cache."
        )
    text = f"{console.size(free_space(folder))} free at {folder}"
    if free_space(folder) >= needed:
        return Finding(topic, "ok", text)
    return Finding(topic, "problem", f"{text}, and {console.size(needed)} is needed", DISK_FULL_REMEDY)


def _missing(chosen: Chosen) -> Finding:
    assert isinstance(chosen, NamedPin), "only a pin can lack its toolchain"
    if chosen.is_downloadable():
        remedy = "The first build installs it, and so does `toyforge toolchain-install`."
        return Finding("toolchain", "warning", f"{chosen.name} is not installed yet", remedy)
    return Finding("toolchain", "problem", f"{chosen.name} is not installed", "Run `toyforge llvm-build`.")


def _installed(project: Project, resolver: Resolver, toolchain: Toolchain) -> Iterator[Finding]:
    site = resolver.site
    project.require_supported(toolchain)
    (result,) = run_probes(site, toolchain, ["SDK"])
    if not result.is_acceptable:
        yield Finding("toolchain", "problem", f"{toolchain}: {result.detail}", _repair(Store(site), toolchain))
        return
    yield Finding("toolchain", "ok", f"{toolchain}: {result.detail}")
    if not project.is_self_contained:
        (result,) = run_probes(site, toolchain, ["lit project"])
        yield Finding("lit", "ok" if result.status == "pass" else "problem", result.detail)


def _parts(site: Site, toolchain: Toolchain) -> Iterator[Finding]:
    made = made_for(site.cache, toolchain)
    for part in lacked_by(toolchain, site.catalog):
        state = (
            f"made, {console.size(disk_usage(made[part.name]))}" if part.name in made else f"on first need, {part.cost}"
        )
        yield Finding("part", "ok", f"{part.name} ({part.title}): {state}")


def _cxx_library(
    defaults: CondaDefaults, name: str, locked: PackageSet | None, toolchain: Toolchain | None
) -> Iterator[Finding]:
    text = "libstdc++ is too new for this LLVM, whose ranges may not compile as C++20 or 23"
    if name == PINNED:
        if locked and cxx_library.is_too_new_in(defaults, locked):
            yield Finding("C++", "warning", f"the lock's {text}", "Run `toyforge toolchain-lock --update`.")
    elif toolchain and cxx_library.is_too_new_for(defaults, toolchain):
        update = "llvm-build" if toolchain.manifest.kind == "source" else "toolchain-install"
        remedy = f"`toyforge {update}` gives a toolchain with one that fits."
        if name != toolchain.manifest.name:
            remedy += f" Choose that in place of {name}."
        yield Finding("C++", "warning", f"the toolchain's {text}", remedy)


def _repair(store: Store, toolchain: Toolchain) -> str:
    """Return a remedy that acts on this very copy of the toolchain."""
    manifest = toolchain.manifest
    if manifest.kind == "external":
        return "Install what it lacks, or choose another."
    if toolchain.prefix.parent != store.folder:
        return repair_remedy(toolchain.prefix)
    again = f"toolchain-install {manifest.name}" if manifest.kind == "prebuilt" else "llvm-build"
    return f"Run `toyforge toolchain-remove {manifest.id}`, then `toyforge {again}`; or import its archive again."


def _damaged(store: Store) -> Iterator[Finding]:
    for prefix in store.damaged():
        remedy = f"Install it again, or free its space with `toyforge toolchain-remove {prefix.name}`."
        yield Finding("toolchain", "warning", f"{prefix} has lost its manifest", remedy)


def _strays(toolchain: Toolchain | None) -> Iterator[Finding]:
    remedy = 'toyforge ignores this. For CMake by hand, run `eval "$(toyforge env)"` and use the presets.'
    stray = shutil.which("mlir-tblgen")
    if stray and not (toolchain and Path(stray).resolve().is_relative_to(toolchain.prefix)):
        yield Finding("PATH", "warning", f"{stray} belongs to another MLIR", remedy)
    if names := [name for name in _IGNORED_VARIABLES if os.environ.get(name) not in (None, "", "clang", "clang++")]:
        yield Finding("environment", "warning", f"set: {', '.join(names)}", remedy)


def _engine(is_needed: bool) -> Finding:
    from toyforge.container import engine

    try:
        with engine.engine_errors("answering"):
            info = engine.connect().info()
    except ToyforgeError as error:
        return Finding("engine", "problem" if is_needed else "warning", error.cause, error.remedy)
    return Finding("engine", "ok", f"Docker {info['ServerVersion']} answers")
