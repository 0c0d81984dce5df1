"""Times a project's builds beside those of plain CMake. docs/performance.md describes the method."""

import itertools
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.precompile.compiler import CXX_SUFFIXES, cpu_of_children
from toyforge.process.command import Command
from toyforge.project.cmake_project import CMakeProject
from toyforge.project.llvm_paths.offers import offers_for
from toyforge.project.ninja_graph import logged_steps
from toyforge.project.reproduce import scratch_folder
from toyforge.project.timing import (
    NEW_VARIABLE,
    Measurement,
    Work,
    appending,
    collect,
    removing,
    time_in_turn,
    toyforge_build,
)
from toyforge.project.toolchains import host_environment
from toyforge.toolchain import compiler_cache

_EDITS_PER_RUN = 3


class _Compile(msgspec.Struct):
    file: str
    output: str = ""


@dataclass(frozen=True)
class Edit:
    file: Path | None = None
    """By default, the source of median compile time."""
    line: str | None = None
    """What is appended to it; by default a variable."""
    test: Path | None = None
    """A lit test to run after the edit."""


def measure_builds(project: CMakeProject, edit: Edit, runs: int, budget: float) -> list[Measurement]:
    root = project.workspace.root
    for named in filter(None, (edit.file, edit.test)):
        if not (named.is_file() and named.is_relative_to(root)):
            raise UsageError(f"{named} is not a file of the project in {root}")
    if edit.file and edit.file.suffix == ".td" and not edit.line:
        raise UsageError(f"{edit.file.name} cannot take a line of C++", "Give one of TableGen with --line.")
    file, test = (path and path.relative_to(root) for path in (edit.file, edit.test))
    with scratch_folder(project) as scratch:
        bench = _Bench(project, scratch, runs, budget)
        return collect(itertools.chain(bench.whole_builds(), bench.edits(file, edit.line or NEW_VARIABLE, test)))


class _Bench:
    """Works on three copies, with caches of its own: two clones for toyforge, and one for plain CMake."""

    def __init__(self, project: CMakeProject, scratch: Path, runs: int, budget: float) -> None:
        copies = (replace(project.copy_to(scratch / name), hides_paths=False) for name in ("one", "two", "plain"))
        self._first, self._second, self._plain = copies
        self._environment = host_environment(self._plain)
        self._cache, self._plain_tree = scratch / "cache", self._plain.tree(self._environment)
        self._runs, self._budget = runs, budget
        console.say(f"Using {self._environment.toolchain}")

    def whole_builds(self) -> Iterator[Measurement]:
        caches = compiler_cache.ccache_folder(self._cache), compiler_cache.precompiled_folder(self._cache)
        clean_second = removing(_trees(self._second))
        ours = {
            "first build, empty caches": Work(self._build(self._first), removing(*caches, _trees(self._first))),
            "cold build in another clone, no ccache": Work(self._build(self._second, False), clean_second),
            "another clone, warm ccache": Work(self._build(self._second), clean_second),
        }
        plain = Work(self._plain_build(), removing(_trees(self._plain)))
        *timings, baseline = time_in_turn([*ours.values(), plain], self._runs, self._budget, cpu_of_children)
        return (Measurement(name, timing, baseline) for name, timing in zip(ours, timings, strict=True))

    def edits(self, name: Path | None, line: str, test: Path | None) -> Iterator[Measurement]:
        """The paths are from the top of the project."""
        name = name or self._median_source()
        commands = {"rebuild": (self._build(self._first), self._ninja())}
        if test:
            ours = self._build(self._first, True, "--path", str(test), task="test")
            commands[f"run {test}"] = ours, _in_sequence(self._ninja(), self._plain_lit(test))
        changes = [appending(copy.workspace.root / name, line) for copy in (self._first, self._plain)]
        for label, pair in commands.items():
            works = list(map(Work, pair, changes))
            timings = time_in_turn(works, self._runs * _EDITS_PER_RUN, self._budget, cpu_of_children)
            yield Measurement(f"edit {name}, {label}", *timings)

    def _build(self, clone: CMakeProject, ccache: bool = True, *options: str, task: str = "build") -> Command:
        # Those of the command line are in no file of the clone.
        definitions = (word for word in clone.settings.cmake_args if word.startswith("-D") and "=" in word)
        prefix = self._environment.toolchain.prefix
        return toyforge_build(clone, prefix, self._cache, ccache, *definitions, *options, task=task)

    def _plain_build(self) -> Command:
        source = self._plain.source
        options = [
            *self._plain.cmake_options(),
            *(f"-DCMAKE_{each}_LAUNCHER=" for each in ("C_COMPILER", "CXX_COMPILER", "CXX_LINKER")),
        ]
        cmake = self._with_llvms_paths("cmake", "-S", source, "-B", self._plain_tree, *options)
        return _in_sequence(cmake, self._ninja())

    def _plain_lit(self, test: Path) -> Command:
        """Where CMake has configured the suite, lit finds a test by its place in the build tree."""
        file = self._plain.workspace.root / test
        in_tree = self._plain_tree / os.path.relpath(file, self._plain.source)
        is_configured = any(any(folder.glob("lit.site.cfg*")) for folder in in_tree.parents)
        return self._environment.command("lit", in_tree if is_configured else file)

    def _with_llvms_paths(self, *argv: str | Path) -> Command:
        """Plain CMake gets what the project asks for too, as it would from a user."""
        project, environment = self._plain, self._environment
        *earlier, last = (
            environment.with_variables(offer.environment).command(*argv, *offer.options, cwd=project.source)
            for offer in offers_for(project.workspace, project.input_files().values(), environment.overlay)
        )
        return next((each for each in earlier if not environment.executor.capture(each).status), last)

    def _ninja(self) -> Command:
        return self._environment.command("ninja", "-C", self._plain_tree, "-j", str(self._plain.jobs))

    def _median_source(self) -> Path:
        """Return the project's C++ source that has as many slower ones as quicker ones in the plain build."""
        root, tree = self._plain.workspace.root, self._plain_tree
        milliseconds = {tree / step.output: step.end - step.start for step in logged_steps(tree)}
        compiles = msgspec.json.decode((tree / "compile_commands.json").read_bytes(), type=list[_Compile])
        timed = sorted(
            (milliseconds[tree / each.output], Path(each.file).relative_to(root))
            for each in compiles
            if tree / each.output in milliseconds and each.file.endswith(CXX_SUFFIXES)
            if Path(each.file).is_relative_to(root) and not Path(each.file).is_relative_to(tree)
        )
        if not timed:
            raise UsageError("the build compiles no C++ source of the project's", "Name a file to edit with --edit.")
        return timed[len(timed) // 2][1]


def _in_sequence(first: Command, second: Command) -> Command:
    return replace(first, argv=("sh", "-c", f"{shlex.join(first.argv)} && {shlex.join(second.argv)}"))


def _trees(project: CMakeProject) -> Path:
    return project.workspace.build / "trees"
