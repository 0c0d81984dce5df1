"""Runs CMake whenever a fresh clone might be configured otherwise, and each time as in a fresh clone."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toyforge.base import console, documents
from toyforge.base.errors import BuildError
from toyforge.base.file_locks import temporary_folder
from toyforge.process.build_log import StepObserver, run_logged
from toyforge.process.cmake import has_graph, request_graph
from toyforge.process.command import Command
from toyforge.project import cmake_reads, parts, sources
from toyforge.project.compile_caches import configure_variables
from toyforge.project.fresh_tree import Made, configured_anew
from toyforge.project.inputs import contents_of
from toyforge.project.missing import naming_what_is_missing
from toyforge.project.model import Project
from toyforge.project.ninja_graph import GRAPH_NAME, forget, read_edges
from toyforge.project.opened_files import opened_during
from toyforge.project.staleness import Changes, Outputs
from toyforge.project.trees import LOG_NAME, OWN_FOLDER, remove_useless_trees
from toyforge.toolchain.environment import BuildEnvironment

if TYPE_CHECKING:
    from toyforge.project.llvm_paths.offers import Offer

_RECORD = f"{OWN_FOLDER}/configuration.json"
_UNFINISHED = f"{OWN_FOLDER}/configuring"
# Those with another mark, such as (dev), are about CMake's own policies.
_CMAKE_WARNING = re.compile(r"(?m)^CMake Warning(?: \(unused-cli\))?(?: at .*)?:\n((?:  .*\n|\n)+)")
# A project may fetch what it depends on while it configures.
_FOR_DOWNLOADS = re.compile(r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO")
_ENVIRONMENT_IN = "TOY_ENVIRONMENT_IN"
_SET_BY_THE_SHELL = ("PWD", "OLDPWD", "SHLVL", "_")


class _Configuration(documents.Record, frozen=True):
    """The last run of CMake that came to its end."""

    call: str
    files: list[bytes]
    """The project's, since a glob or a test for a file depends on which there are."""
    read: dict[bytes, str]
    """The hash of each that CMake may have read."""
    made: Made
    variables: dict[str, str]


class _Failure(NamedTuple):
    commands_run: int
    error: BuildError
    log: bytes


def configure(
    project: Project,
    environment: BuildEnvironment,
    hashes: Mapping[Path, str],
    outputs: Outputs,
    on_step: StepObserver,
) -> dict[str, str]:
    """Return the variables that its preset sets, or that it asks for. `hashes` has each of the project's files."""
    tree = project.tree(environment)
    texts = (sources.text_of(path) for path in hashes if sources.is_source(path))
    options = [*project.cmake_options(), *project.variant.cmake_options(project.workspace.llvm, texts)]
    cmake = environment.command("cmake", "-S", project.source, "-B", tree, *options, cwd=project.source)
    call = documents.fingerprint([cmake.argv, cmake.env["TOY_PYTHON"], str(environment.overlay)])
    files = sorted(map(bytes, hashes))

    def hashes_of(paths: Collection[Path]) -> dict[bytes, str]:
        return {bytes(path): hashes.get(path) or contents_of(path) for path in paths}

    last = documents.read_or_none(tree / _RECORD, _Configuration)
    if last and (last.call, last.files) == (call, files) and _is_whole(tree, project.reads_graph):
        read_now = hashes_of([Path(os.fsdecode(path)) for path in last.read])
        if read_now == last.read:
            return last.variables

    remove_useless_trees(project.workspace.build, tree)
    if project.reads_graph:
        request_graph(tree)

    def record(made: Made, read: Iterable[Path], variables: dict[str, str]) -> dict[str, str]:
        declared = (Path(os.path.normpath(tree / name)) for name in read_edges(tree)[GRAPH_NAME].reads)
        read_once = (*project.files_read_once(), *project.variant.files_read(project.workspace.llvm))
        all_read = hashes_of({*read, *read_once, *filter(hashes.__contains__, declared)})
        documents.write_json(tree / _RECORD, _Configuration(call, files, all_read, made, variables))
        (tree / _UNFINISHED).unlink()
        return variables

    with temporary_folder(tree / OWN_FOLDER, "scratch-") as scratch:
        (tree / _UNFINISHED).touch()
        if project.declares_all:
            (tree / "CMakeCache.txt").unlink(missing_ok=True)
            _run(environment, cmake, tree, on_step)
            return record(Made(), (), {})
        opened: set[Path] = set()

        def configure_with(offer: "Offer") -> dict[str, str]:
            argv = (*cmake.argv, *offer.options, *cmake_reads.options(hashes, scratch))
            own = {_ENVIRONMENT_IN: str(scratch), **configure_variables(project, environment)}
            traced = replace(cmake, argv=argv, env={**cmake.env, **offer.environment, **own})

            def run_cmake() -> None:
                opened.update(opened_during(lambda: _run(environment, traced, tree, on_step), hashes))

            lost_a_file = not last or not set(last.files) <= set(files)
            with configured_anew(tree, run_cmake, last.made if last else Made(), lost_a_file) as made:
                variables = offer.environment | _preset_variables(scratch)
                if last and last.variables == variables:
                    outputs.forget_those_affected_by(Changes(new_names=made.names_not_in(last.made)))
                else:
                    forget(tree, read_edges(tree).keys() - {GRAPH_NAME})
                read = cmake_reads.files_read(scratch, project.workspace.root, tree, hashes, opened)
                return record(made, [*read, *offers.files_read(project.workspace, hashes)], variables)

        def configure_with_parts(offer: "Offer") -> dict[str, str]:
            while True:
                try:
                    return configure_with(offer)
                except BuildError as error:
                    if not parts.provide_asked_for(project, environment, error):
                        raise
                    (tree / LOG_NAME).unlink()

        # A build with nothing to do would notice the time of this import.
        from toyforge.project.llvm_paths import offers

        failures: list[_Failure] = []
        for offer in offers.offers_for(project.workspace, hashes, environment.overlay):
            try:
                return configure_with_parts(offer)
            except BuildError as error:
                failures.append(_Failure(cmake_reads.commands_run(scratch), error, (tree / LOG_NAME).read_bytes()))
                (tree / LOG_NAME).unlink()
        furthest = max(failures, key=lambda each: each.commands_run)
        (tree / LOG_NAME).write_bytes(furthest.log)
        with naming_what_is_missing(project, environment):
            raise furthest.error


def _is_whole(tree: Path, needs_graph: bool) -> bool:
    has_files = (tree / "CMakeCache.txt").exists() and (tree / GRAPH_NAME).exists()
    return has_files and (has_graph(tree) or not needs_graph) and not (tree / _UNFINISHED).exists()


def _run(environment: BuildEnvironment, cmake: Command, tree: Path, on_step: StepObserver) -> None:
    downloading = {name: value for name, value in os.environ.items() if _FOR_DOWNLOADS.fullmatch(name)}
    if not environment.in_container:
        cmake = replace(cmake, env={**cmake.env, **downloading})
    try:
        messages = run_logged(environment.executor, cmake, tree / LOG_NAME, "Configuring", on_step)
    except BuildError as error:
        error.while_configuring = True
        raise
    for warning in _CMAKE_WARNING.findall("\n".join(messages) + "\n"):
        console.warn(" ".join(warning.split()))


def _preset_variables(folder: Path) -> dict[str, str]:
    """Compare the two environments that ProjectDefaults.cmake has written."""
    before, after = (set((folder / name).read_text("utf-8", "replace").split("\0")) for name in ("before", "after"))
    pairs = (entry.partition("=") for entry in sorted(after - before))
    return {name: value for name, _, value in pairs if name not in _SET_BY_THE_SHELL}
