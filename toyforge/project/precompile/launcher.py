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
from toyforge.project.precompile.describing import Describer, skipping, vocabulary_of
from toyforge.project.precompile.layers import LibraryLayers, preamble_layer
from toyforge.project.precompile.origins import Origin, Origins
from toyforge.project.precompile.preprocessed import parts_of
from toyforge.project.precompile.records import REPORT_SUFFIX, TRACE_SUFFIX, Build, Report
from toyforge.project.precompile.store import STDIN_NAME, Layer, Store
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
    names: Sequence[str]
    """What the precompiled header has looked for. The compiler lists its files under only one name each."""


class Launcher:
    def __init__(self, build: Build, call: Compile) -> None:
        self._build, self._call = build, call
        self._origins = Origins(build)
        self._store = Store(Path(build.cache))
        self._making = 0.0
        # When ccache gives up on a compile, it runs it once more in its own process, whose clock is not at zero.
        self._earlier = cpu_of_children()
        self._preamble: Layer | None = None
        self._saved: float | None = None
        self._name = os.urandom(8).hex()

    def compile(self) -> Compiled:
        os.environ.setdefault("GLIBC_TUNABLES", _MALLOC_FOR_CLANG)
        header, suits_any_clone = None, False
        # A cache that is full, damaged or of a later release costs time, and fails no build.
        with suppress(OSError, ToyforgeError):
            header, suits_any_clone = self._prepare()
        outcome = self._run(header, self._path_options(suits_any_clone))
        if suits_any_clone and not outcome.status and own_path.names_a_type_by_its_place(read_bytes(self._call.object)):
            outcome, suits_any_clone = self._run(None, []), False
        self._record_time()
        return Compiled(outcome, suits_any_clone, self._preamble.recipe.names if self._preamble else ())

    def _path_options(self, suits_any_clone: bool) -> list[str]:
        """Only an assertion's message names a file in such an object, and it should not name another clone's."""
        folders = reversed(self._origins.from_tree.items()) if suits_any_clone else ()
        return [f"-fmacro-prefix-map={folder}/={relative}/" for folder, relative in folders]

    def _prepare(self) -> tuple[Header | None, bool]:
        """Return the precompiled header, and whether the source compiles to the same program in any clone."""
        build, call, describer = self._build, self._call, Describer(self._build, self._call, self._origins)
        library: list[Layer] = []
        if build.precompiles and call.can_take_a_header:
            library = LibraryLayers(build, call, self._origins, describer).chain()
            self._preamble = preamble_layer(build, call, describer, library if describer.can_layer else [])
            library = library if describer.can_layer or not self._preamble else []
        chain = [*library, *filter(None, [self._preamble])]
        # Clang would split the option that maps such a path at its first `=`.
        may_share = build.shares and "=" not in build.root + build.tree and not own_path.options_write_a_path(call)
        if not (chain or may_share) or (rest := call.preprocess(*skipping(chain))).status:
            return None, False
        parts = [part for part in parts_of(rest.stdout) if part.text.strip() or part.file == call.source]
        own = [part for part in parts if self._origins.of(part.file) == Origin.OWN]
        names_its_place = any(layer.recipe.asks_for_a_place for layer in chain) or own_path.asks_for_a_place(parts)
        suits_any_clone = may_share and not names_its_place and not own_path.spells_a_path(own)
        supply = Supply(describer, self._trace)
        header = self._header(supply, library, b"".join(part.text for part in own), suits_any_clone) if chain else None
        if supply.making:
            self._making = supply.making
            self._store.shrink_to(build.cache_bytes)
        return header, suits_any_clone

    def _header(self, supply: Supply, library: list[Layer], own_text: bytes, suits_any_clone: bool) -> Header | None:
        """`own_text` is what the project says after all layers."""
        preamble = self._preamble
        instantiated = instantiation.adds_nothing_to(vocabulary_of(library), own_text) if library else True
        instantiated &= not (library and preamble and preamble.recipe.adds_to_its_parents)
        header = supply.header_for(library, instantiated)
        if not preamble or len(header.chain if header else ()) < len(library):
            return header
        options = self._path_options(suits_any_clone)
        whole = None
        if instantiated and instantiation.adds_nothing_to(vocabulary_of([*library, preamble]), own_text):
            # This fails where a template needs a class that the source has yet to define.
            whole = supply.header_on(header, preamble, True, options)
        return whole or supply.header_on(header, preamble, False, options) or header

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
