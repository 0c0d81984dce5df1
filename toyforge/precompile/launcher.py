"""Runs one compile, with a precompiled header wherever the result is what it would be without."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import ToyforgeError
from toyforge.base.file_locks import remove_if_idle
from toyforge.precompile import clone_paths, depfile
from toyforge.precompile.compiler import Compile, Outcome, cpu_of_children, cpu_seconds, read_bytes, run
from toyforge.precompile.header_cache import STDIN_NAME, HeaderCache
from toyforge.precompile.header_choice import HeaderChooser
from toyforge.precompile.header_files import Header
from toyforge.precompile.origins import FROM_THE_TREE, THROUGH_THE_TREE, Origins
from toyforge.precompile.records import MALLOC_FOR_LLVM, REPORT_SUFFIX, TRACE_SUFFIX, Build, Report

_TRACE_ONLY_LONG_EVENTS = "-ftime-trace-granularity=10000"
# Of the time that making a header takes, the rest goes into writing the file.
_PARSING_SHARE = 0.75


@dataclass(frozen=True)
class Compiled:
    outcome: Outcome
    suits_any_clone: bool
    names: Sequence[str]
    """What the precompiled header has looked for. The compiler lists its files under only one name each."""


class Launcher:
    def __init__(self, build: Build, call: Compile) -> None:
        self._build, self._call = build, call
        self._origins = Origins(build)
        self._cache = HeaderCache(Path(build.cache))
        self._making = 0.0
        # When ccache gives up on a compile, it has it run once more, and the clock is then not at zero.
        self._earlier = cpu_of_children()
        self._saved: float | None = None
        self._name = os.urandom(8).hex()

    def compile(self) -> Compiled:
        if self._build.precompiles and self._call.is_clang:
            os.environ.setdefault("GLIBC_TUNABLES", MALLOC_FOR_LLVM)
        header, suits_any_clone = None, False
        chooser = HeaderChooser(self._build, self._call, self._origins, self._trace)
        # A cache that is full, damaged or of a later release costs time, and fails no build.
        with suppress(OSError, ToyforgeError):
            header, suits_any_clone = chooser.choose()
        self._making, own = chooser.making, chooser.own
        outcome = self._run(header, self._path_options(suits_any_clone))
        if (
            suits_any_clone
            and not outcome.status
            and clone_paths.names_a_type_by_its_place(read_bytes(self._call.object))
        ):
            outcome, suits_any_clone = self._run(None, []), False
        if own and not outcome.status and (listing := dict(self._call.outputs).get("-MF")):
            depfile.replace_files(listing, map(self._origins.in_this_clone, depfile.read(listing)))
        self._record_time()
        return Compiled(outcome, suits_any_clone, [name for layer in own for name in layer.recipe.names])

    def _path_options(self, suits_any_clone: bool) -> list[str]:
        """Only an assertion's message names a file in such an object, and it should not name another clone's."""
        if not suits_any_clone:
            return []
        folders = reversed(self._origins.from_tree.items())
        return [*(f"-fmacro-prefix-map={folder}/={relative}/" for folder, relative in folders), FROM_THE_TREE]

    def _run(self, header: Header | None, options: Sequence[str]) -> Outcome:
        distcc = [self._build.distcc] if self._build.distcc else []
        argv = [*distcc, *self._call.argv, *options, *self._trace("compile")]
        if header and self._is_as_without(header, outcome := run([*argv, "-include-pch", str(header.file)])):
            self._saved = header.seconds * _PARSING_SHARE
            return outcome
        return run(argv)

    def _is_as_without(self, header: Header, outcome: Outcome) -> bool:
        """Say no if the header may be the cause of a failure, or may have changed what the compiler said."""
        folders = [layer.folder for layer in header.chain]
        if any(os.fsencode(folder.name) in outcome.stderr for folder in folders):
            # One of them is damaged, and the next compile makes them again.
            for folder in folders:
                remove_if_idle(folder)
            return False
        if not outcome.stderr:
            return not outcome.status
        # Clang would name the header's own source among the includes, and may order the notes on a library otherwise.
        named = outcome.files_in_diagnostics
        held = (os.path.realpath(file) for layer in header.chain for file in layer.recipe.files)
        is_about_own_text = outcome.status == 0 or (outcome.status == 1 and named and named.isdisjoint(held))
        shows_its_making = any(os.fsencode(name) in outcome.stderr for name in (STDIN_NAME, THROUGH_THE_TREE))
        return bool(is_about_own_text) and not shows_its_making

    def _record_time(self) -> None:
        source, seconds = os.path.abspath(self._call.source), cpu_seconds() - self._earlier - self._making
        with suppress(OSError):
            self._cache.note_time(Path(source), seconds)
        if self._build.profile:
            report = Report(source, self._call.object, seconds, self._making, self._saved)
            documents.write_json(Path(self._build.profile, f"{self._name}{REPORT_SUFFIX}"), report)

    def _trace(self, step: str) -> list[str]:
        if not (self._build.profile and self._call.is_clang):
            return []
        return [f"-ftime-trace={self._build.profile}/{self._name}-{step}{TRACE_SUFFIX}", _TRACE_ONLY_LONG_EVENTS]
