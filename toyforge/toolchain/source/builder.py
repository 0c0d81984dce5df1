"""Carries out a SourcePlan. Each step leaves a mark only when it is complete, so any run can follow a killed one."""

import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from toyforge.base import console, download
from toyforge.base.documents import DoneMark
from toyforge.base.errors import BuildError
from toyforge.base.files import link_tree, write_if_changed
from toyforge.base.workspace import Workspace
from toyforge.process.build_log import run_logged
from toyforge.process.cmake import request_graph
from toyforge.process.command import Command, Executor
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.model import TOOLS_FOLDER, Manifest, cmake_config, describe
from toyforge.toolchain.source import closure, git, patches
from toyforge.toolchain.source.plan import SourcePlan
from toyforge.toolchain.source.unpack import is_unpacked, source_version, unpack_source

_COMPILES_BEFORE_ESTIMATE = 20


class Builder:
    """The caller holds the lock on `plan.work`."""

    def __init__(self, workspace: Workspace, plan: SourcePlan, executor: Executor, env: Mapping[str, str]) -> None:
        self._workspace = workspace
        self._plan = plan
        self._executor = executor
        self._env = {**env, "PATH": f"{plan.work / 'tools/bin'}:/usr/bin:/bin"}
        self._source = plan.work / "src"
        self.log = plan.work / "build.log"

    def build_into(self, prefix: Path) -> Manifest:
        self._prepare_source()
        self._prepare_tools()
        console.say(f"Building LLVM {source_version(self._source)}, {self._plan.compile_jobs} jobs; log: {self.log}")
        omitted = self._configure()
        self._run(self._plan.compile(), "Compiling LLVM")
        self._install(prefix, omitted)
        return describe(prefix, self._plan.name, "source", self._plan.inputs)

    def _prepare_source(self) -> None:
        plan = self._plan
        if not self._source.exists():
            shutil.rmtree(plan.work / "originals", ignore_errors=True)
            if plan.commit:
                git.check_out(plan.commit, plan.pins, self._source)
            else:
                archive = download.fetch(plan.archive, plan.sha256, plan.cache / "downloads")
                unpack_source(archive, plan.pins, self._source)
        patches.apply(plan.patches, self._source, plan.work / "originals", lambda name: is_unpacked(name, plan.pins))

    def _prepare_tools(self) -> None:
        work = self._plan.work
        if not (work / "tools").exists():
            console.say(f"Installing clang, lld, CMake and ninja: {console.size(self._plan.tools.download_size)}")
            shutil.rmtree(work / "tools.draft", ignore_errors=True)
            self._install_packages(self._plan.tools, work / "tools.draft")
            (work / "tools.draft").rename(work / "tools")
        # Copied, because their path is in every compile command and must not depend on the workspace.
        for path in (self._workspace.llvm / "accelerate").rglob("*.*"):
            write_if_changed(work / path.relative_to(self._workspace.llvm), path.read_bytes())

    def _install_packages(self, lock: Lock, folder: Path) -> None:
        from toyforge.toolchain import conda

        conda.install(lock, folder, self._plan.work / "packages", self._workspace.settings.conda_mirror)
        shutil.rmtree(self._plan.work / "packages")

    def _configure(self) -> tuple[str, ...]:
        """Configure once to learn the graph, and again for what it shows. Return the libraries left out."""
        plan = self._plan
        mark = DoneMark(plan.work / "build" / "toyforge-configured", [plan.inputs, plan.configure(()).argv])
        is_current = mark.is_current
        precompile = True
        if not is_current:
            mark.clear()
            request_graph(plan.work / "build")
            precompile = self._configure_whole()
        omitted: tuple[str, ...] = ()
        if not plan.full:
            graph = closure.read_closure(plan.work / "build", plan.pins.targets)
            omitted = graph.omitted
            if not is_current:
                self._run(plan.configure((*graph.needed, *plan.pins.components), precompile), "Configuring LLVM")
        mark.set()
        return omitted

    def _configure_whole(self) -> bool:
        """Return whether the precompiled headers fit. In another commit, one may need a tool that waits for it."""
        with suppress(BuildError):
            self._run(self._plan.configure(()), "Configuring LLVM")
            if not self._executor.capture(Command(self._plan.rehearse().argv, env=self._env)).status:
                return True
        self._run(self._plan.configure((), precompile=False), "Configuring LLVM")
        console.warn("toyforge's precompiled headers do not fit this source, so it is built without them")
        return False

    def _install(self, prefix: Path, omitted: tuple[str, ...]) -> None:
        installed = self._plan.work / "install"
        shutil.rmtree(installed, ignore_errors=True)
        self._run(self._plan.install(), "Installing LLVM")
        if omitted:
            config = cmake_config(installed, "mlir", "MLIRConfig.cmake")
            config.with_name("omitted-libraries.txt").write_text("\n".join(omitted) + "\n")
            shutil.copyfile(self._workspace.llvm / "ExplainOmissions.cmake", config.with_name("ExplainOmissions.cmake"))
            with config.open("a") as file:
                file.write('include("${CMAKE_CURRENT_LIST_DIR}/ExplainOmissions.cmake")\n')
        link_tree(installed, prefix)
        if self._plan.packages:
            self._install_packages(self._plan.packages, prefix / TOOLS_FOLDER)
        else:
            link_tree(self._plan.work / "tools", prefix / TOOLS_FOLDER)
        shutil.rmtree(installed)
        os.sync()

    def _run(self, step: Command, title: str) -> None:
        started = time.monotonic()
        compiles = 0
        with console.progress(title) as meter:

            def on_step(done: int, total: int, description: str) -> None:
                nonlocal compiles
                # The other steps take next to no time, and would make the estimate far too low.
                compiles += description.startswith("Building CXX")
                left = (time.monotonic() - started) / max(compiles, 1) * (total - done)
                estimate = f", about {console.duration(left)} left" if compiles >= _COMPILES_BEFORE_ESTIMATE else ""
                meter.update(done, total, f"step {done} of {total}{estimate}")

            run_logged(self._executor, Command(step.argv, env=self._env), self.log, title, on_step)
