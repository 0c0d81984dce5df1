"""Runs one compile, with a precompiled header wherever the result is what it would be without."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import ToyforgeError
from toyforge.base.locks import remove_if_idle
from toyforge.project.precompile import instantiation, own_path
from toyforge.project.precompile.compiler import Compile, Outcome, cpu_of_children, cpu_seconds, read_bytes, run
from toyforge.project.precompile.layers import Layers, skipping, vocabulary_of
from toyforge.project.precompile.origins import Origin, Origins
from toyforge.project.precompile.preprocessed import parts_of
from toyforge.project.precompile.records import REPORT_SUFFIX, TRACE_SUFFIX, Build, Report
from toyforge.project.precompile.store import STDIN_NAME, Store
from toyforge.project.precompile.supply import Header, Supply

_TRACE_ONLY_LONG_EVENTS = "-ftime-trace-granularity=10000"
# Of the time that making a header takes, the rest goes into writing the file.
_PARSING_SHARE = 0.75
# Clang allocates many small blocks. It runs faster if malloc grows in large steps, and keeps freed blocks at hand.
_MALLOC_FOR_CLANG = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=1000"


@dataclass(frozen=True)
class Compiled:
    outcome: Outcome
    suits_any_clone: bool


class Launcher:
    def __init__(self, build: Build, call: Compile) -> None:
        self._build, self._call = build, call
        self._origins = Origins(build)
        self._store = Store(Path(build.cache))
        self._making = 0.0
        # When ccache gives up on a compile, it runs it once more in its own process, whose clock is not at zero.
        self._earlier = cpu_of_children()
        self._saved: float | None = None
        self._name = os.urandom(8).hex()

    def compile(self) -> Compiled:
        os.environ.setdefault("GLIBC_TUNABLES", _MALLOC_FOR_CLANG)
        header, suits_any_clone = None, False
        # A cache that is full, damaged or of a later release costs time, and fails no build.
        with suppress(OSError, ToyforgeError):
            header, suits_any_clone = self._prepare()
        # Only an assertion's message names a file then, and it should not name another clone's.
        folders = reversed(self._origins.from_tree.items()) if suits_any_clone else ()
        outcome = self._run(header, [f"-fmacro-prefix-map={folder}/={relative}/" for folder, relative in folders])
        if suits_any_clone and not outcome.status and own_path.names_a_type_by_its_place(read_bytes(self._call.object)):
            outcome, suits_any_clone = self._run(header, []), False
        self._record_time()
        return Compiled(outcome, suits_any_clone)

    def _prepare(self) -> tuple[Header | None, bool]:
        """Return the precompiled header, and whether the source compiles to the same program in any clone."""
        build, call = self._build, self._call
        layers = Layers(build, call, self._origins) if build.precompiles and call.can_take_a_header else None
        chain = layers.chain() if layers else []
        # Clang would split the option that maps such a path at its first `=`.
        may_share = build.shares and "=" not in build.root + build.tree and not own_path.options_write_a_path(call)
        if not (chain or may_share) or (rest := call.preprocess(*skipping(chain))).status:
            return None, False
        parts = [part for part in parts_of(rest.stdout) if part.text.strip() or part.file == call.source]
        own = [part for part in parts if self._origins.of(part.file) == Origin.OWN]
        names_its_place = any(layer.recipe.asks_for_a_place for layer in chain) or own_path.asks_for_a_place(parts)
        suits_any_clone = may_share and not names_its_place and not own_path.spells_a_path(own)
        if not (layers and chain):
            return None, suits_any_clone
        instantiated = instantiation.adds_nothing_to(vocabulary_of(chain), b"".join(part.text for part in own))
        supply = Supply(layers, self._trace)
        header = supply.header_for(chain, instantiated)
        if supply.making:
            self._making = supply.making
            self._store.shrink_to(build.cache_bytes)
        return header, suits_any_clone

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
        held = {os.path.realpath(file) for layer in header.chain for file in layer.recipe.files}
        is_about_own_text = outcome.status == 0 or (outcome.status == 1 and named and named.isdisjoint(held))
        return bool(is_about_own_text) and os.fsencode(STDIN_NAME) not in outcome.stderr

    def _record_time(self) -> None:
        source, seconds = os.path.abspath(self._call.source), cpu_seconds() - self._earlier - self._making
        with suppress(OSError):
            self._store.note_time(Path(source), seconds)
        if self._build.profile:
            report = Report(source, self._call.object, seconds, self._making, self._saved)
            documents.write_json(Path(self._build.profile, f"{self._name}{REPORT_SUFFIX}"), report)

    def _trace(self, step: str) -> list[str]:
        if not (self._build.profile and self._call.is_clang):
            return []
        return [f"-ftime-trace={self._build.profile}/{self._name}-{step}{TRACE_SUFFIX}", _TRACE_ONLY_LONG_EVENTS]
