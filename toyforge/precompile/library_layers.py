"""The layers for the library headers that begin a source. Other sources, targets and projects share them.

A layer stands for a run of includes. These are made without the project's folders and macros, so one serves a compile
only if those make no difference to it.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from toyforge.base.file_locks import remove_if_idle
from toyforge.precompile import lookups
from toyforge.precompile.compiler import macro_name
from toyforge.precompile.header_cache import HeaderCache, Layer, read_layer
from toyforge.precompile.leading_includes import LibraryInclude
from toyforge.precompile.preprocessed import Vocabulary
from toyforge.precompile.recipes import Describer, vocabulary_of
from toyforge.precompile.records import Build
from toyforge.precompile.survey import shared_length

_BYTES_OF_A_USUAL_HEADER = 20_000_000


class LibraryLayers:
    def __init__(
        self, build: Build, describer: Describer, beginning: Sequence[LibraryInclude], others: Sequence[Sequence[str]]
    ) -> None:
        """`others` are the library includes that begin the build's other sources."""
        self._build, self._describer, self._beginning, self._others = build, describer, beginning, others
        self._cache = HeaderCache(Path(build.cache))
        self._includes = [each.spelling for each in self._beginning]

    def chain(self, with_spare: bool) -> list[Layer]:
        """Return the layers for as much of the beginning as pays, each after its parent."""
        chain = next(filter(None, map(self._stored, range(len(self._includes), 0, -1))), [])
        if _length(chain) < len(self._includes):
            lengths = cuts(self._includes, self._others, self._build.cache_bytes, with_spare)
            can_layer = self._describer.can_layer
            for cut in lengths if can_layer else reversed(lengths):
                if cut > _length(chain) and (can_layer or not chain):
                    with self._cache.describing(self._key(cut)):
                        chain = self._stored(cut) or self._extended(chain, cut)
        return chain[: self._count_unaffected(chain)]

    def _key(self, length: int) -> str:
        return self._describer.key(self._includes[:length])

    def _stored(self, length: int) -> list[Layer]:
        """Return a chain for exactly so many of the includes, or an empty one."""
        for layer in self._cache.layers(self._key(length)):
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
        folder = self._cache.folder_for(self._key(length), [parents, *map(os.fsencode, describer.macros)])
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


def cuts(mine: Sequence[str], others: Sequence[Sequence[str]], cache_bytes: int, with_spare: bool) -> list[int]:
    """Return the lengths at which a header ends, shortest first: where another source parts ways, and the whole.

    A spare header is one that no other source can use.
    """
    shared = [len(mine), *(shared_length(mine, other) for other in others)]
    least = max(_least_users(len(shared), cache_bytes), 1 if with_spare else 2)
    return sorted(length for length in set(shared) - {0} if sum(each >= length for each in shared) >= least)


def _least_users(sources: int, cache_bytes: int) -> float:
    """In a large project a header must serve several sources, or all of them would not fit in half of the cache."""
    return sources * min(_BYTES_OF_A_USUAL_HEADER * 2 / max(cache_bytes, 1), 1)
