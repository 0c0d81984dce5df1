"""Runs one compile, with a precompiled header wherever the result is what it would be without."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import ToyforgeError
from toyforge.base.locks import remove_if_idle
from toyforge.project.precompile.compiler import Compile, Outcome, cpu_of_children, cpu_seconds
from toyforge.project.precompile.includes import File, Origins, read_bytes, read_tree
from toyforge.project.precompile.memory import Memory
from toyforge.project.precompile.records import LOCATION_FILE, REPORT_SUFFIX, TRACE_SUFFIX, Build, Report
from toyforge.project.precompile.store import STDIN_NAME, Choice, Header, Store

_NAMES_ITS_OWN_PATH = re.compile(rb"__(BASE_)?FILE__|__builtin_FILE|source_location")
_TRACE_ONLY_LONG_EVENTS = "-ftime-trace-granularity=10000"
# Of the time that making a header takes, the rest goes into writing the file.
_PARSING_SHARE = 0.75


def launch(build: Build, argv: Sequence[str]) -> int:
    if not (call := Compile.parse(argv)):
        os.execvp(argv[0], list(argv))
    outcome = _Launcher(build, call).compile()
    sys.stdout.buffer.write(outcome.stdout)
    sys.stderr.buffer.write(outcome.stderr)
    return outcome.status


class _Launcher:
    def __init__(self, build: Build, call: Compile) -> None:
        self._build, self._call = build, call
        self._origins = Origins(build)
        self._store = Store(Path(build.cache))
        self._making = 0.0
        # When ccache gives up on a compile, it runs it once more in its own process, whose clock is not at zero.
        self._earlier = cpu_of_children()
        self._saved: float | None = None
        self._is_tied_to_clone = False
        self._name = os.urandom(8).hex()

    def compile(self) -> Outcome:
        outcome = None
        # A cache that is full, damaged or of a later release costs time, and fails no build.
        with suppress(OSError, ToyforgeError):
            outcome = self._with_header() if self._build.precompiles else None
        outcome = outcome or self._call.run(*self._trace("compile"))
        if self._is_tied_to_clone and not outcome.status:
            self._depend_on_location()
        self._record_time()
        return outcome

    def _record_time(self) -> None:
        source, seconds = os.path.abspath(self._call.source), cpu_seconds() - self._earlier - self._making
        with suppress(OSError):
            self._store.note_time(Path(source), seconds)
        if self._build.profile:
            report = Report(source, dict(self._call.outputs).get("-o", ""), seconds, self._making, self._saved)
            documents.write_json(Path(self._build.profile, f"{self._name}{REPORT_SUFFIX}"), report)

    def _with_header(self) -> Outcome | None:
        """Return None if the compile must run as it was given."""
        if not self._call.is_ordinary_cxx and os.path.isabs(self._call.source):
            return None
        memory = Memory(self._build, self._call, self._origins)
        outcome = None
        if recalled := memory.recall():
            self._keep_own_path(memory.dependencies)
            outcome = self._run_with(recalled.header)
            if not outcome.status and memory.is_confirmed():
                return self._unless_it_may_differ(outcome, recalled)

        preprocessed = self._call.inspect("-E", "-dD", "-w")
        source, call = read_tree(self._call.source, preprocessed.stdout), self._call
        self._keep_own_path(file.path for file in source.files())
        if preprocessed.status or not self._call.is_ordinary_cxx or not (choice := self._choose(source)):
            return None
        if not outcome or (choice, self._call) != (recalled, call):
            outcome = self._run_with(choice.header)
        if not outcome.status:
            memory.remember(choice, source)
        return self._unless_it_may_differ(outcome, choice)

    def _choose(self, source: File) -> Choice | None:
        # Most compiles recall their choice, and are spared the time of this import.
        from toyforge.project.precompile.choice import Chooser

        chooser = Chooser(self._build, self._call, source, self._trace)
        try:
            return chooser.choose()
        finally:
            self._making = chooser.supply.making

    def _run_with(self, header: Header) -> Outcome:
        return self._call.run("-include-pch", str(header.file), *self._trace("compile"))

    def _unless_it_may_differ(self, outcome: Outcome, choice: Choice) -> Outcome | None:
        """Return None if the header may be the cause of a failure, or may have changed what the compiler said."""
        header = choice.header
        if unreadable := [folder for folder in header.folders if os.fsencode(folder.name) in outcome.stderr]:
            # The next compile makes them again.
            for folder in unreadable:
                remove_if_idle(folder)
            return None
        if os.fsencode(STDIN_NAME) in outcome.stderr or outcome.said_about(choice.overtakes) != choice.warnings:
            return None
        # The order of the notes on a failure, such as the candidates for a call, follows that of the headers.
        files = {each.file for each in outcome.diagnostics}
        if outcome.status and (outcome.status != 1 or not files or not files.isdisjoint(header.recipe.files)):
            return None
        self._saved = header.recipe.seconds * _PARSING_SHARE
        return outcome

    def _keep_own_path(self, files: Iterable[str]) -> None:
        """ccache makes paths relative, so that clones share objects. Code that asks for its path gets the whole one."""
        own = filter(os.path.exists, filter(self._origins.is_own, set(files)))
        if not os.path.isabs(self._call.source) and any(_NAMES_ITS_OWN_PATH.search(read_bytes(path)) for path in own):
            self._call = self._call.with_paths(os.path.abspath)
            self._is_tied_to_clone = True

    def _depend_on_location(self) -> None:
        """ccache hashes each file that the compiler lists, so it will give this object to no other clone."""
        location = Path(self._build.tree, LOCATION_FILE)
        if listing := dict(self._call.outputs).get("-MF"):
            rule, _, rest = read_bytes(listing).partition(b": ")
            Path(listing).write_bytes(rule + b": " + os.fsencode(os.path.relpath(location)) + b" " + rest)

    def _trace(self, step: str) -> list[str]:
        if not (self._build.profile and self._call.is_clang):
            return []
        return [f"-ftime-trace={self._build.profile}/{self._name}-{step}{TRACE_SUFFIX}", _TRACE_ONLY_LONG_EVENTS]
