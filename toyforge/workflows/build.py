"""Configures and builds the compilers."""

import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.errors import ToolchainError, UsageError, suggest
from toyforge.base.files import locked, write_if_changed
from toyforge.base.workspace import Workspace
from toyforge.execution.logged import run_logged, show_steps
from toyforge.toolchain import sharing
from toyforge.workflows.build_manifest import record_build
from toyforge.workflows.site import Site

CONFIGURE_PRESET = "ninja-clang-lld-linux"
TOOLS = ("toy-opt", "toy-lsp-server")
_DIAGNOSTIC = re.compile(r".*:\d+:\d+: warning: ")


@dataclass(frozen=True)
class Built:
    tree: Path
    compiles: int
    seconds: float

    def compiler(self, chapter: int) -> Path:
        """Return this tree's own binary: build/chapterN/ may point at another tree at any moment."""
        return self.tree / "bin" / f"toyc-chapter{chapter}"


def places_of(workspace: Workspace, chapters: Sequence[int], tools: Sequence[str]) -> list[Path]:
    """Return where these programs appear once built. Each file's name is its CMake target."""
    for tool in set(tools) - set(TOOLS):
        raise UsageError(f"there is no tool {tool}", suggest(tool, TOOLS))
    compilers = [workspace.build / f"chapter{chapter}" / f"toyc-ch{chapter}" for chapter in chapters]
    return compilers + [workspace.build / "tools" / tool for tool in tools]


def build_chapters(site: Site, chapters: Sequence[int], debug: bool = False) -> Built:
    return build_programs(site, places_of(site.workspace, chapters, ()), debug)


def build_programs(site: Site, places: Sequence[Path], debug: bool = False) -> Built:
    console.say(f"Using {site.toolchain}" + " in the container" * site.workspace.settings.container)
    started = time.monotonic()
    tree = site.tree(debug)
    log = tree / "build.log"
    steps: list[str] = []
    with locked(tree, "building here"), console.progress("Building") as meter:
        log.unlink(missing_ok=True)
        _configure(site, tree, debug, log, meter)

        def on_step(done: int, total: int, description: str) -> None:
            steps.append(description)
            show_steps(meter)(done, total, description)

        settings = site.workspace.settings
        jobs = settings.jobs or site.workspace.jobs + sharing.remote_slots(settings)
        ninja = site.command("ninja", "-C", tree, "-j", str(jobs), *(place.name for place in places))
        messages = run_logged(site.executor, ninja, log, "The build", on_step)
        record_build(site, tree, places, debug, did_work=not all(step.startswith("Publishing") for step in steps))
    for warning in dict.fromkeys(filter(_DIAGNOSTIC.match, messages)):
        console.say(warning, "yellow")
    return Built(tree, sum(step.startswith("Building CXX") for step in steps), time.monotonic() - started)


def _configure(site: Site, tree: Path, debug: bool, log: Path, meter: console.Progress) -> None:
    """Run CMake unless it has finished with the same call. After that, ninja knows when to run it again."""
    project = site.workspace.project
    build_type = f"-DCMAKE_BUILD_TYPE={'Debug' if debug else ''}"
    cmake = site.command("cmake", "--preset", CONFIGURE_PRESET, "-S", project, "-B", tree, build_type, cwd=project)
    presets = (project / "CMakePresets.json").read_bytes()
    wanted = documents.fingerprint([cmake.argv, cmake.env["TOY_PYTHON"], presets]).encode()
    stamp = tree / "configured"
    if stamp.exists() and stamp.read_bytes() == wanted and (tree / "build.ninja").exists():
        return
    if not site.workspace.settings.container:
        _require_build_tools(site)
    # What CMake found under another call, or in a run that was killed, cannot be trusted. The objects stay.
    (tree / "CMakeCache.txt").unlink(missing_ok=True)
    stamp.unlink(missing_ok=True)
    run_logged(site.executor, cmake, log, "Configuring", show_steps(meter))
    write_if_changed(stamp, wanted)


def _require_build_tools(site: Site) -> None:
    choices = (("cmake",), ("ninja",), ("clang++", "c++"))
    path = site.environment["PATH"]
    if missing := [names[0] for names in choices if not any(shutil.which(name, path=path) for name in names)]:
        raise ToolchainError(
            f"neither {site.toolchain} nor PATH has {', '.join(missing)}",
            "Install what is missing, or use `--toolchain prebuilt`, which brings its own.",
        )
