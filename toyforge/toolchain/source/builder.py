"""Carries out a SourcePlan. Each step leaves a mark only when it is complete, so any run can follow a killed one."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from toyforge.base import console, documents, download, machine
from toyforge.base.documents import DoneMark
from toyforge.base.errors import BuildError, ToolchainError
from toyforge.base.file_locks import locked
from toyforge.base.files import link_tree, require_space, write_if_changed
from toyforge.process.build_log import run_logged
from toyforge.process.cmake import read_graph, request_graph
from toyforge.process.command import Command, Executor
from toyforge.toolchain.conda import client
from toyforge.toolchain.conda.packages import PackageSet
from toyforge.toolchain.model import TOOLS_FOLDER, Manifest, Toolchain, cmake_config, describe
from toyforge.toolchain.parts import source_files
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import git, patches, target_graph
from toyforge.toolchain.source.plan import MEMORY_PER_COMPILE, Commit, SourcePlan
from toyforge.toolchain.source.target_graph import TargetGraph
from toyforge.toolchain.source.unpack import source_version, unpack_source
from toyforge.toolchain.store import Store

_COMPILES_BEFORE_ESTIMATE = 20


def build(site: Site, plan: SourcePlan, executor: Executor, prefix: Path | None = None) -> Toolchain:
    """Build into the cache, or into `prefix`. A finished build costs nothing."""

    def fill(folder: Path) -> Manifest:
        builder = _Builder(site, plan, executor)
        with locked(plan.work, "building LLVM"):
            _require_resources(plan)
            start = "From nothing, this" if plan.needs is None else "This"
            console.say(f"{start} takes {plan.cost}. If you stop it, it can go on later.")
            return builder.build_into(folder)

    return Store(site).install(plan.id, fill, prefix)


def _require_resources(plan: SourcePlan) -> None:
    if (memory := machine.memory()) < MEMORY_PER_COMPILE:
        raise ToolchainError(
            f"LLVM's largest files need {console.size(MEMORY_PER_COMPILE)} of memory to compile, "
            f"and this machine allows {console.size(memory)}",
            "Build elsewhere and use `toolchain-export` and `toolchain-import`, or use the prebuilt toolchain.",
        )
    if plan.patches and not shutil.which("git"):
        raise ToolchainError("applying patches needs git, which is not on PATH")
    spent = sum(path.lstat().st_size for path in plan.work.rglob("*"))
    require_space(plan.work, plan.disk_needed - spent, "building LLVM")


class _Builder:
    """The caller holds the lock on `plan.work`."""

    def __init__(self, site: Site, plan: SourcePlan, executor: Executor) -> None:
        self._site = site
        self._plan = plan
        self._executor = executor
        self._env = site.compiler_cache.variables(site.cache, plan.work)
        self._env["PATH"] = f"{plan.work / 'tools/bin'}:/usr/bin:/bin"
        self._source = plan.work / "src"
        self._log = plan.work / "build.log"

    def build_into(self, prefix: Path) -> Manifest:
        self._prepare_source()
        self._prepare_tools()
        console.say(f"Building LLVM {source_version(self._source)}, {self._plan.compile_jobs} jobs; log: {self._log}")
        part = self._configure()
        if part and self._plan.needs is not None:
            self._compile_for_project(part)
            documents.write_json(prefix / target_graph.FILE_NAME, part)
        else:
            self._run(self._plan.compile(), "Compiling LLVM")
        self._install(prefix, part.omitted_libraries if part else ())
        return describe(prefix, self._plan.name, "source", self._plan.inputs)

    def _prepare_source(self) -> None:
        plan = self._plan
        if not self._source.exists():
            shutil.rmtree(plan.work / "originals", ignore_errors=True)
            if isinstance(plan.origin, Commit):
                git.check_out(plan.origin, plan.folders, self._source)
            else:
                archive = download.fetch(plan.origin.location, plan.origin.sha256, self._site.downloads)
                unpack_source(archive, plan.folders, self._source)
        patches.apply(plan.patches, self._source, plan.work / "originals", plan.folders.holds)

    def _prepare_tools(self) -> None:
        work = self._plan.work
        if not (work / "tools").exists():
            console.say(f"Installing clang, lld, CMake and ninja: {console.size(self._plan.tools.download_size)}")
            shutil.rmtree(work / "tools.draft", ignore_errors=True)
            self._install_packages(self._plan.tools, work / "tools.draft")
            (work / "tools.draft").rename(work / "tools")
        # Copied, because their path is in every compile command and must not depend on the workspace.
        for path in (self._site.data / "accelerate").rglob("*.*"):
            write_if_changed(work / path.relative_to(self._site.data), path.read_bytes())

    def _install_packages(self, packages: PackageSet, folder: Path) -> None:
        client.install(self._site, packages, folder, self._plan.work / "packages")
        shutil.rmtree(self._plan.work / "packages")

    def _configure(self) -> TargetGraph | None:
        """Configure once to learn the graph, and again for what it shows. Return that, unless all is to be built."""
        plan = self._plan
        mark = DoneMark(plan.work / "build" / "toyforge-configured", [plan.inputs, plan.configure(()).argv])
        is_current = mark.is_current
        precompile = True
        if not is_current:
            mark.clear()
            request_graph(plan.work / "build")
            precompile = self._configure_whole()
        part = None if plan.full else _part_to_build(plan)
        if part and not is_current:
            components = (*sorted({*plan.targets, *part.to_install}), *plan.components)
            self._run(plan.configure(components, precompile), "Configuring LLVM")
        mark.set()
        return part

    def _compile_for_project(self, part: TargetGraph) -> None:
        """A project may include a header of a library that it does not link, so every header is generated."""
        record = self._plan.work / target_graph.FILE_NAME
        earlier = documents.read_or_none(record, TargetGraph)
        self._run(self._plan.compile(*part.header_generators), "Compiling LLVM")
        # The cost of the next build is told from this.
        documents.write_json(record, part.with_built([*part.built, *(earlier.built if earlier else ())]))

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
            shutil.copyfile(self._site.data / "ExplainOmissions.cmake", config.with_name("ExplainOmissions.cmake"))
            with config.open("a") as file:
                file.write('include("${CMAKE_CURRENT_LIST_DIR}/ExplainOmissions.cmake")\n')
        source_files.keep(self._source, installed)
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

            run_logged(self._executor, Command(step.argv, env=self._env), self._log, title, on_step)


def _part_to_build(plan: SourcePlan) -> TargetGraph:
    """Return the configured source's graph with the plan's targets and needs as built, and all that they link."""
    known = {target["name"] for target in read_graph(plan.work / "build", with_abstract=True).values()}
    if unknown := sorted(set(plan.targets) - known):
        raise ToolchainError(
            f"this source has no target {', '.join(unknown)}",
            "Change `targets` in toyforge.yaml or llvm/toolchains.yaml, or build the whole SDK.",
        )
    graph = TargetGraph.of_build(plan.work / "build")
    return graph.with_built(graph.closure({*plan.targets, *graph.resolve(plan.needs or ())}))
