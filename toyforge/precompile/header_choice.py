"""Chooses the precompiled header of one compile, and learns whether other clones may share its object."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from toyforge.precompile import clone_paths, private_fields
from toyforge.precompile.compiler import Compile
from toyforge.precompile.header_cache import HeaderCache, Layer
from toyforge.precompile.header_files import Header, HeaderFiles
from toyforge.precompile.leading_includes import Beginning, beginning_of
from toyforge.precompile.library_layers import LibraryLayers
from toyforge.precompile.origins import Origin, Origins
from toyforge.precompile.preprocessed import parts_of
from toyforge.precompile.project_layers import ProjectLayers
from toyforge.precompile.recipes import Describer, count_unaffected, own_text_after, skipping
from toyforge.precompile.records import Build
from toyforge.precompile.survey import Survey, survey_of

_LEAST_REST_FOR_OTHER_CLONES = 150_000


@dataclass(frozen=True)
class _Rest:
    """What the preprocessor makes of the source after some layers."""

    size: int
    own_text: bytes
    suits_any_clone: bool


class HeaderChooser:
    def __init__(self, build: Build, call: Compile, origins: Origins, trace: Callable[[str], list[str]]) -> None:
        self._build, self._call, self._origins = build, call, origins
        self._describer = Describer(build, call, origins)
        self._files = HeaderFiles(self._describer, trace)
        self._rests: dict[tuple[Path, ...], _Rest | None] = {}
        self.own: list[Layer] = []
        """The chosen layers that hold the project's own headers."""

    @property
    def making(self) -> float:
        """The CPU seconds spent on new headers."""
        return self._files.making

    def choose(self) -> tuple[Header | None, bool]:
        """Return the precompiled header, and whether the source compiles to the same program in any clone."""
        build, call = self._build, self._call
        if not (build.precompiles and call.can_take_a_header):
            rest = self._rest_after([], []) if self._may_share else None
            return None, bool(rest and rest.suits_any_clone)
        beginning = beginning_of(call, self._origins, self._describer.system_folders)
        others = self._survey.others_than(call.source)
        library = LibraryLayers(build, self._describer, beginning.library, others).chain(self._deserves_spare_headers)
        self.own = self._own_layers(beginning, library)
        rest = self._rest_after(library, self.own) if library or self.own or self._may_share else None
        if not rest:
            return None, False
        header = self._header(library, self.own) or (self._header(library, []) if self.own else None)
        if self.making:
            HeaderCache(Path(build.cache)).shrink_to(build.cache_bytes)
        return header, rest.suits_any_clone

    def _own_layers(self, beginning: Beginning, library: list[Layer]) -> list[Layer]:
        """Return the layers that other sources share, and one for the whole preamble if it has or deserves one."""
        if not all(map(os.path.isabs, (self._call.source, *self._call.folders))):
            return []
        portabilities = (True, False) if self._may_share else (False,)
        kinds = [ProjectLayers(self._build, self._origins, self._describer, library, each) for each in portabilities]

        def shared(kind: ProjectLayers, may_add: bool) -> list[Layer]:
            return kind.shared(beginning.places, partial(self._survey.users_of, self._call), may_add)

        def whole(kind: ProjectLayers, chain: list[Layer], may_add: bool) -> list[Layer]:
            last = kind.up_to(beginning.preamble, chain, may_add)
            longer = [*(chain if self._describer.can_layer else ()), last] if last else []
            return longer if longer and fitting_rest(kind, longer) else []

        def fitting_rest(kind: ProjectLayers, chain: list[Layer]) -> _Rest | None:
            rest = self._rest_after(library, chain)
            return rest if rest and (rest.suits_any_clone or not kind.portable) else None

        for kind in kinds:
            if stored := whole(kind, shared(kind, may_add=False), may_add=False):
                return stored
        for kind in kinds:
            chain = shared(kind, may_add=True)
            if (chain or self._may_share or self._is_edited) and (rest := fitting_rest(kind, chain)):
                return (self._deserves_a_preamble(rest) and whole(kind, chain, may_add=True)) or chain
        return []

    def _deserves_a_preamble(self, rest: _Rest) -> bool:
        """Any edit to the project's headers ends such a layer, so one is made only where it is likely to be used."""
        if os.path.exists(self._call.object):
            # A source that has been edited will be edited again.
            return self._is_edited
        return rest.suits_any_clone and rest.size >= _LEAST_REST_FOR_OTHER_CLONES and self._survey.affords_spare_headers

    @property
    def _is_edited(self) -> bool:
        call = self._call
        return os.path.exists(call.object) and os.path.getmtime(call.object) < os.path.getmtime(call.source)

    @property
    def _deserves_spare_headers(self) -> bool:
        """A header for one source alone pays from the next compile on. Where there is a second, a third is likely."""
        if os.path.exists(self._call.object) or self._survey.affords_spare_headers:
            return True
        return HeaderCache(Path(self._build.cache)).time_of(Path(self._call.source)) is not None

    @property
    def _may_share(self) -> bool:
        # Clang would split the option that maps a path at its first `=`.
        is_mappable = "=" not in self._build.root + self._build.tree
        return self._build.shares and is_mappable and not clone_paths.options_write_a_path(self._call)

    @cached_property
    def _survey(self) -> Survey:
        return survey_of(Path(self._build.tree), self._origins, self._describer.system_folders)

    def _chain(self, library: list[Layer], own: list[Layer]) -> list[Layer]:
        return own if own and not self._describer.can_layer else library + own

    def _rest_after(self, library: list[Layer], own: list[Layer]) -> _Rest | None:
        """Return None if the preprocessor fails."""
        chain = self._chain(library, own)
        if (key := tuple(layer.folder for layer in chain)) not in self._rests:
            self._rests[key] = self._preprocessed_after(chain)
        return self._rests[key]

    def _preprocessed_after(self, chain: Sequence[Layer]) -> _Rest | None:
        if (output := self._call.preprocess(*skipping(chain))).status:
            return None
        parts = [part for part in parts_of(output.stdout) if part.text.strip() or part.file == self._call.source]
        own = [part for part in parts if self._origins.of(part.file) == Origin.OWN]
        names_its_place = any(layer.recipe.asks_for_a_place for layer in chain) or clone_paths.asks_for_a_place(parts)
        suits_any_clone = self._may_share and not names_its_place and not clone_paths.spells_a_path(own)
        return _Rest(len(output.stdout), b"".join(part.text for part in own), suits_any_clone)

    def _header(self, library: list[Layer], own: list[Layer]) -> Header | None:
        chain = self._chain(library, own)
        if not (chain and (rest := self._rest_after(library, own))):
            return None
        later = own_text_after(chain, rest.own_text)
        if private_fields.are_in_doubt(private_fields.after(chain[-1].recipe.idle_fields, later.declarations)):
            return None
        instantiated = count_unaffected(chain, later)
        spoiling = (layer.recipe for below, layer in enumerate(chain) if layer.recipe.unaffected_parents < below)
        instantiated = min([instantiated, *(recipe.unaffected_parents for recipe in spoiling)])
        return self._files.header_for(chain[: len(chain) - len(own)], own, instantiated)
