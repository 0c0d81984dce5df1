"""Finds the layers for the library headers that begin a source, and has those described that are new."""

import os
from collections.abc import Sequence
from pathlib import Path

from toyforge.base.file_locks import remove_if_idle
from toyforge.precompile import lookups, planning
from toyforge.precompile.beginning import beginning_of
from toyforge.precompile.compiler import Compile, macro_name
from toyforge.precompile.describing import Describer, vocabulary_of
from toyforge.precompile.origins import Origins
from toyforge.precompile.records import Build
from toyforge.precompile.store import Layer, Store, read_layer
from toyforge.precompile.vocabulary import Vocabulary


class LibraryLayers:
    """These are made without the project's folders and macros, so that other targets and projects can share them.

    One serves a compile only if those make no difference to it.
    """

    def __init__(self, build: Build, call: Compile, origins: Origins, describer: Describer) -> None:
        self._build, self._call, self._origins, self._describer = build, call, origins, describer
        self._store = Store(Path(build.cache))
        self._beginning = beginning_of(call, origins)
        self._includes = [each.spelling for each in self._beginning]

    def chain(self) -> list[Layer]:
        """Return the layers for as much of the beginning as pays, each after its parent."""
        chain = next(filter(None, map(self._stored, range(len(self._includes), 0, -1))), [])
        if _length(chain) < len(self._includes):
            others = planning.other_beginnings(Path(self._build.tree), self._call.source, self._origins)
            cuts, can_layer = planning.cuts(self._includes, others, self._build.cache_bytes), self._describer.can_layer
            for cut in cuts if can_layer else reversed(cuts):
                if cut > _length(chain) and (can_layer or not chain):
                    with self._store.describing(self._key(cut)):
                        chain = self._stored(cut) or self._extended(chain, cut)
        return chain[: self._count_unaffected(chain)]

    def _key(self, length: int) -> str:
        return self._describer.key(self._includes[:length])

    def _stored(self, length: int) -> list[Layer]:
        """Return a chain for exactly so many of the includes, or an empty one."""
        for layer in self._store.layers(self._key(length)):
            chain = [layer]
            while chain[0].recipe.parent and (parent := read_layer(layer.folder.with_name(chain[0].recipe.parent))):
                chain.insert(0, parent)
            if chain[0].recipe.parent or not all(map(self._describer.is_current, chain)):
                remove_if_idle(layer.folder)
            elif layer.recipe.is_useful and layer.recipe.macros == self._macros_in(vocabulary_of(chain)):
                return chain
        return []

    def _extended(self, chain: list[Layer], length: int) -> list[Layer]:
        """Add a layer that reaches up to this include, unless it is of no use."""
        describer = self._describer
        parents = [(layer.folder.name, layer.recipe.stamp) for layer in chain]
        folder = self._store.folder_for(self._key(length), [parents, *map(os.fsencode, describer.macros)])
        lines = [f"#include {spelling}\n" for spelling in self._includes[:length]]
        folders = describer.folder_options(with_own=False)
        layer = read_layer(folder) or describer.describe(lambda _: folder, chain, lines, folders, self._macros_in)
        return [*chain, layer] if layer and layer.recipe.is_useful else chain

    def _count_unaffected(self, chain: Sequence[Layer]) -> int:
        """Return how many of the layers read no file of the project's, and mention none of its include guards."""
        for count, layer in enumerate(chain):
            guards = self._beginning[len(layer.recipe.includes) - 1].guards
            is_named = guards and any(map(vocabulary_of(chain[: count + 1]).mentions, guards))
            if is_named or lookups.existing(self._describer.own_folders, layer.recipe.names):
                return count
        return len(chain)

    def _macros_in(self, known: Vocabulary) -> tuple[str, ...]:
        return tuple(macro for macro in self._describer.macros if known.mentions(macro_name(macro[2:])))


def _length(chain: Sequence[Layer]) -> int:
    return len(chain[-1].recipe.includes) if chain else 0
