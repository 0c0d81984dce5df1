"""Configures and builds the compilers."""

import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.errors import ToolchainError, UsageError, suggest
from toyforge.base.files import write_if_changed
from toyforge.base.locks import locked, temporary_folder
from toyforge.base.workspace import Workspace
from toyforge.execution.logged import StepObserver, run_logged, show_steps
from toyforge.toolchain import sharing
from toyforge.toolchain.model import Toolchain
from toyforge.workflows import build_manifest
from toyforge.workflows.build_trees import remove_useless_trees
from toyforge.workflows.inputs import tracked
from toyforge.workflows.site import Site

CONFIGURE_PRESET = "ninja-clang-lld-linux"
TOOLS = ("toy-opt", "toy-lsp-server")
MLIR_VERSIONS = range(20, 23)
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
    require_supported(site.toolchain)
    console.say(f"Using {site.toolchain}" + " in the container" * site.workspace.settings.container)
    started = time.monotonic()
    tree = site.tree(debug)
    log = tree / "build.log"
    steps: list[str] = []

    def list_dependencies() -> str:
        return site.executor.capture(site.command("ninja", "-C", tree, "-t", "deps")).stdout

    with locked(tree, "building here"), console.progress("Building") as meter:

        def on_step(done: int, total: int, description: str) -> None:
            steps.append(description)
            show_steps(meter)(done, total, description)

        log.unlink(missing_ok=True)
        if not site.workspace.settings.container:
            _require_build_tools(site)
        with tracked(tree, build_manifest.input_files(site.workspace), list_dependencies) as inputs:
            if inputs.have_changed:
                (tree / build_manifest.FILE_NAME).unlink(missing_ok=True)
            _configure(site, tree, debug, log, meter)
            messages = _run_ninja(site, tree, [place.name for place in places], log, on_step)
        build_manifest.record(site, tree, places, debug, inputs)
    for warning in dict.fromkeys(filter(_DIAGNOSTIC.match, messages)):
        console.say(warning, "yellow")
    return Built(tree, sum(step.startswith("Building CXX") for step in steps), time.monotonic() - started)


def require_supported(toolchain: Toolchain) -> None:
    """Refuse an MLIR that is too old for toy/, and warn of one that is newer than it knows."""
    major = re.match(r"\d+", toolchain.manifest.version)
    supported = f"Toy builds with MLIR {MLIR_VERSIONS[0]} to {MLIR_VERSIONS[-1]}"
    if major and int(major[0]) < MLIR_VERSIONS[0]:
        raise ToolchainError(f"{toolchain} is too old: {supported}", "`--toolchain prebuilt` installs one of those.")
    if major and int(major[0]) > MLIR_VERSIONS[-1]:
        console.warn(f"{supported}, and has not been tried with {toolchain}")


def _run_ninja(site: Site, tree: Path, targets: Sequence[str], log: Path, on_step: StepObserver) -> list[str]:
    settings = site.workspace.settings
    jobs = settings.jobs or site.workspace.jobs + sharing.remote_slots(settings)
    ninja = site.command("ninja", "-C", tree, "-j", str(jobs), *targets)
    # ccache maps a file there into memory, and dies of a bus error if a crash has left that file cut short.
    with temporary_folder(tree, "ccache-") as temporary:
        ninja = replace(ninja, env={**ninja.env, "CCACHE_TEMPDIR": sharing.for_ccache(temporary)})
        return run_logged(site.executor, ninja, log, "The build", on_step)


def _configure(site: Site, tree: Path, debug: bool, log: Path, meter: console.Progress) -> None:
    """Run CMake unless it has finished with the same call. After that, ninja knows when to run it again."""
    project = site.workspace.project
    build_type = f"-DCMAKE_BUILD_TYPE={'Debug' if debug else ''}"
    cmake = site.command("cmake", "--preset", CONFIGURE_PRESET, "-S", project, "-B", tree, build_type, cwd=project)
    read_once = [(project / name).read_bytes() for name in build_manifest.CONFIGURED_BY]
    wanted = documents.fingerprint([cmake.argv, cmake.env["TOY_PYTHON"], read_once]).encode()
    stamp = tree / "configured"
    if not (stamp.exists() and stamp.read_bytes() == wanted):
        # What CMake found under another call, or in a run that was killed, cannot be trusted. The objects stay.
        (tree / "CMakeCache.txt").unlink(missing_ok=True)
    if (tree / "CMakeCache.txt").exists() and (tree / "build.ninja").exists():
        return
    remove_useless_trees(site.workspace.build, tree)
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
