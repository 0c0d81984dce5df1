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
from toyforge.base.workspace import Workspace
from toyforge.project.compile_caches import header_cache_in
from toyforge.project.model import Project
from toyforge.toolchain import cxx_library, prebuilt, select
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.model import PINNED, Toolchain, host_platform, repair_remedy
from toyforge.toolchain.pinned import provide
from toyforge.toolchain.pinned.lock import read_lock
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.probes.verify import run_probes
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
    workspace = project.workspace
    pins = load_pins(workspace)
    name = select.selected_name(workspace, pins)
    toolchain = lock = None
    try:
        toolchain, lock = select.find(workspace, pins, name), _lock_of(workspace, pins, name)
        about_toolchain = list(_installed(project, toolchain)) if toolchain else [_missing(workspace, pins, name)]
    except ToyforgeError as error:
        about_toolchain = [Finding("toolchain", "problem", error.cause, error.remedy)]
    return [
        *_project(workspace),
        _platform(pins),
        _memory(),
        *_paths(workspace),
        _cache(workspace, None if toolchain else lock or prebuilt.typical_lock(workspace, pins)),
        _compiles(workspace),
        _disk("workspace", workspace.build, _SPACE_TO_BUILD),
        *about_toolchain,
        *_cxx_library(pins, name, lock, toolchain),
        *_damaged(workspace),
        *_strays(toolchain),
        _engine(workspace),
    ]


def _lock_of(workspace: Workspace, pins: Pins, name: str) -> Lock | None:
    """Return the conda packages of the named toolchain, if they are known without the network."""
    if name == PINNED:
        entry = read_lock(workspace).platforms.get(host_platform())
        return entry.conda if entry else None
    is_locked = name in pins.prebuilt and prebuilt.has_lock(workspace, pins, name)
    return prebuilt.lock_of(workspace, pins, name) if is_locked else None


def _project(workspace: Workspace) -> Iterator[Finding]:
    if workspace.settings.project and (workspace.source / "CMakeLists.txt").is_file():
        yield Finding("project", "ok", f"{workspace.source}, built in {workspace.build / 'trees'}")
    elif workspace.settings.project:
        yield Finding("project", "problem", f"{workspace.source} has no CMakeLists.txt", "Mend `project: source:`.")


def _platform(pins: Pins) -> Finding:
    library, version = platform.libc_ver()
    text = f"{host_platform()}, {library or 'no glibc'} {version}, Python {platform.python_version()}"
    if library == "glibc" and list(map(int, version.split("."))) >= list(map(int, pins.conda.glibc.split("."))):
        return Finding("platform", "ok", text)
    remedy = (
        f"The toolchains need Linux with glibc {pins.conda.glibc} or later. Use --container, or --toolchain PREFIX."
    )
    return Finding("platform", "problem", text, remedy)


def _memory() -> Finding:
    text = f"{machine.cores()} cores, {console.size(machine.memory())} of memory"
    if machine.memory() >= _MEMORY_TO_BUILD:
        return Finding("machine", "ok", text)
    return Finding("machine", "warning", text, "A compile may be killed. Raise the limit, or add swap.")


def _paths(workspace: Workspace) -> Iterator[Finding]:
    try:
        workspace.require_buildable()
    except ToyforgeError as error:
        yield Finding("path", "problem", error.cause, error.remedy)


def _cache(workspace: Workspace, to_install: Lock | None) -> Finding:
    """Once it holds the toolchain, the cache need not be this user's to write."""
    if to_install:
        return _disk("cache", workspace.cache, prebuilt.space_to_install(to_install))
    return _disk("cache", writable_cache(workspace.cache), _SPACE_TO_BUILD)


def _compiles(workspace: Workspace) -> Finding:
    headers, limit = header_cache_in(workspace.cache).size(), workspace.settings.precompiled_bytes
    objects = disk_usage(ccache_folder(workspace.cache))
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


def _missing(workspace: Workspace, pins: Pins, name: str) -> Finding:
    if name in pins.prebuilt or (name == PINNED and provide.needs_no_build(workspace)):
        remedy = "The first build installs it, and so does `toyforge toolchain-install`."
        return Finding("toolchain", "warning", f"{name} is not installed yet", remedy)
    return Finding("toolchain", "problem", f"{name} is not installed", "Run `toyforge llvm-build`.")


def _installed(project: Project, toolchain: Toolchain) -> Iterator[Finding]:
    workspace = project.workspace
    project.require_supported(toolchain)
    (result,) = run_probes(workspace, toolchain, ["SDK"])
    if result.is_acceptable:
        yield Finding("toolchain", "ok", f"{toolchain}: {result.detail}")
        if workspace.settings.project:
            yield from _for_projects(workspace, toolchain)
    else:
        yield Finding("toolchain", "problem", f"{toolchain}: {result.detail}", _repair(workspace, toolchain))


def _for_projects(workspace: Workspace, toolchain: Toolchain) -> Iterator[Finding]:
    """Say whether lit suites run, and what the toolchain lacks of the things that projects often use."""
    (result,) = run_probes(workspace, toolchain, ["lit project"])
    yield Finding("lit", "ok" if result.status == "pass" else "problem", result.detail)
    own = os.pathsep.join(map(str, toolchain.tool_folders))
    absent = [program for program in ("clangd", "mlir-opt", "mlir-runner") if not shutil.which(program, path=own)]
    if not any(toolchain.prefix.glob("src/python/*")):
        absent.append("Python bindings")
    if absent:
        remedy = "If the project needs these, name an MLIR that has them with --toolchain."
        if "clangd" in absent and workspace.has_pin:
            remedy += " For clangd, add clang-tools to `packages`."
        yield Finding("absent", "warning", f"the toolchain has no {', '.join(absent)}", remedy)


def _cxx_library(pins: Pins, name: str, lock: Lock | None, toolchain: Toolchain | None) -> Iterator[Finding]:
    text = "libstdc++ is too new for this LLVM, whose ranges may not compile as C++20 or 23"
    if name == PINNED:
        if lock and cxx_library.is_too_new_in(pins.conda, lock):
            yield Finding("C++", "warning", f"the lock's {text}", "Run `toyforge toolchain-lock --update`.")
    elif toolchain and cxx_library.is_too_new_for(pins.conda, toolchain):
        update = "llvm-build" if toolchain.manifest.kind == "source" else "toolchain-install"
        remedy = f"`toyforge {update}` gives a toolchain with one that fits."
        if name != toolchain.manifest.name:
            remedy += f" Choose that in place of {name}."
        yield Finding("C++", "warning", f"the toolchain's {text}", remedy)


def _repair(workspace: Workspace, toolchain: Toolchain) -> str:
    """Return a remedy that acts on this very copy of the toolchain."""
    manifest = toolchain.manifest
    if manifest.kind == "external":
        return "Install what it lacks, or choose another."
    if toolchain.prefix.parent != Store(workspace).folder:
        return repair_remedy(toolchain.prefix)
    again = f"toolchain-install --name {manifest.name}" if manifest.kind == "prebuilt" else "llvm-build"
    return f"Run `toyforge toolchain-remove {manifest.id}`, then `toyforge {again}`; or import its archive again."


def _damaged(workspace: Workspace) -> Iterator[Finding]:
    for prefix in Store(workspace).damaged():
        remedy = f"Install it again, or free its space with `toyforge toolchain-remove {prefix.name}`."
        yield Finding("toolchain", "warning", f"{prefix} has lost its manifest", remedy)


def _strays(toolchain: Toolchain | None) -> Iterator[Finding]:
    remedy = 'toyforge ignores this. For CMake by hand, run `eval "$(toyforge env)"` and use the presets.'
    stray = shutil.which("mlir-tblgen")
    if stray and not (toolchain and Path(stray).resolve().is_relative_to(toolchain.prefix)):
        yield Finding("PATH", "warning", f"{stray} belongs to another MLIR", remedy)
    if names := [name for name in _IGNORED_VARIABLES if os.environ.get(name) not in (None, "", "clang", "clang++")]:
        yield Finding("environment", "warning", f"set: {', '.join(names)}", remedy)


def _engine(workspace: Workspace) -> Finding:
    from toyforge.container import engine

    try:
        with engine.engine_errors("answering"):
            info = engine.connect().info()
    except ToyforgeError as error:
        return Finding("engine", "problem" if workspace.settings.container else "warning", error.cause, error.remedy)
    return Finding("engine", "ok", f"Docker {info['ServerVersion']} answers")
