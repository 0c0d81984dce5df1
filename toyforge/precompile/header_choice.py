"""Chooses the precompiled header of one compile, and learns whether other clones may share its object."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.precompile import clone_paths, instantiation
from toyforge.precompile.compiler import Compile
from toyforge.precompile.header_cache import HeaderCache, Layer
from toyforge.precompile.header_files import Header, HeaderFiles
from toyforge.precompile.layers import LibraryLayers, PreambleLayers
from toyforge.precompile.origins import THROUGH_THE_TREE, Origin, Origins
from toyforge.precompile.preprocessed import parts_of
from toyforge.precompile.recipes import Describer, skipping, vocabulary_of
from toyforge.precompile.records import Build
from toyforge.precompile.survey import survey_of

FROM_THE_TREE = f"-fmacro-prefix-map={THROUGH_THE_TREE}="

_LEAST_REST_FOR_OTHER_CLONES = 150_000


@dataclass(frozen=True)
class _Rest:
    """What the preprocessor makes of the source after some layers."""

    size: int
    own_text: bytes
    suits_any_clone: bool


class HeaderChooser:
    def __init__(self, build: Build, call: Compile, origins: Origins, trace: Callable[[str], list[str]]) -> None:
        self._build, self._call, self._origins, self._trace = build, call, origins, trace
        self.preamble: Layer | None = None
        self.making = 0.0
        """The CPU seconds spent on new headers."""

    def choose(self) -> tuple[Header | None, bool]:
        """Return the precompiled header, and whether the source compiles to the same program in any clone."""
        build, call, describer = self._build, self._call, Describer(self._build, self._call, self._origins)
        if not (build.precompiles and call.can_take_a_header):
            rest = self._rest_after([]) if self._may_share else None
            return None, bool(rest and rest.suits_any_clone)
        library = LibraryLayers(build, call, self._origins, describer).chain(self._deserves_spare_headers)
        parents = library if describer.can_layer else []
        self.preamble, rest = self._with_preamble(
            PreambleLayers(build, call, self._origins, describer, parents), parents, library
        )
        if not rest:
            return None, False
        files = HeaderFiles(describer, self._trace)
        header = self._header(files, parents if self.preamble else library, rest.own_text)
        if files.making:
            self.making = files.making
            HeaderCache(Path(build.cache)).shrink_to(build.cache_bytes)
        return header, rest.suits_any_clone

    def _with_preamble(
        self, preambles: PreambleLayers, parents: list[Layer], library: list[Layer]
    ) -> tuple[Layer | None, _Rest | None]:
        """Return the layer for the source's own headers, if it has one or should get one, and what follows it."""

        def rest_after(layer: Layer | None, portable: bool) -> _Rest | None:
            rest = self._rest_after([*parents, layer]) if layer and layer.recipe.is_useful else None
            return rest if rest and (rest.suits_any_clone or not portable) else None

        for portable in (True, False) if self._may_share else (False,):
            if rest := rest_after(layer := preambles.stored(portable), portable):
                return layer, rest
        if not (library or self._may_share or self._is_edited):
            return None, None
        plain = self._rest_after(library)
        if plain and self._deserves_a_preamble(plain):
            portable = plain.suits_any_clone
            if rest := rest_after(layer := preambles.add(portable), portable):
                return layer, rest
        return None, plain

    def _deserves_a_preamble(self, rest: _Rest) -> bool:
        """Any edit to the project's headers ends such a layer, so one is made only where it is likely to be used."""
        if os.path.exists(self._call.object):
            # A source that has been edited will be edited again.
            return self._is_edited
        return rest.suits_any_clone and rest.size >= _LEAST_REST_FOR_OTHER_CLONES and self._affords_spare_headers

    @property
    def _is_edited(self) -> bool:
        call = self._call
        return os.path.exists(call.object) and os.path.getmtime(call.object) < os.path.getmtime(call.source)

    @property
    def _deserves_spare_headers(self) -> bool:
        """A header for one source alone pays from the next compile on. Where there is a second, a third is likely."""
        if os.path.exists(self._call.object) or self._affords_spare_headers:
            return True
        return HeaderCache(Path(self._build.cache)).time_of(Path(self._call.source)) is not None

    @property
    def _affords_spare_headers(self) -> bool:
        return survey_of(Path(self._build.tree), self._origins).affords_spare_headers

    @property
    def _may_share(self) -> bool:
        # Clang would split the option that maps a path at its first `=`.
        is_mappable = "=" not in self._build.root + self._build.tree
        return self._build.shares and is_mappable and not clone_paths.options_write_a_path(self._call)

    def _rest_after(self, chain: Sequence[Layer]) -> _Rest | None:
        """Return None if the preprocessor fails."""
        if (output := self._call.preprocess(*skipping(chain))).status:
            return None
        parts = [part for part in parts_of(output.stdout) if part.text.strip() or part.file == self._call.source]
        own = [part for part in parts if self._origins.of(part.file) == Origin.OWN]
        names_its_place = any(layer.recipe.asks_for_a_place for layer in chain) or clone_paths.asks_for_a_place(parts)
        suits_any_clone = self._may_share and not names_its_place and not clone_paths.spells_a_path(own)
        return _Rest(len(output.stdout), b"".join(part.text for part in own), suits_any_clone)

    def _header(self, files: HeaderFiles, library: list[Layer], own_text: bytes) -> Header | None:
        """`own_text` is what the project says after all layers."""
        preamble = self.preamble
        instantiated = instantiation.adds_nothing_to(vocabulary_of(library), own_text) if library else True
        instantiated &= not (library and preamble and preamble.recipe.adds_to_its_parents)
        header = files.header_for(library, instantiated)
        if not preamble or len(header.chain if header else ()) < len(library):
            return header
        # The layer's stamp holds the contents of the project's headers, whose times differ in each clone.
        options = ["-Xclang", "-fno-pch-timestamp", FROM_THE_TREE]
        whole = None
        if instantiated and instantiation.adds_nothing_to(vocabulary_of([*library, preamble]), own_text):
            # This fails where a template needs a class that the source has yet to define.
            whole = files.header_on(header, preamble, True, options)
        return whole or files.header_on(header, preamble, False, options) or header
