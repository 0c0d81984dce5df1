"""The layers that go on past the project's own text: those that several sources share, and one for a whole preamble."""

import os
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from toyforge.base.file_locks import remove_if_idle
from toyforge.precompile.header_cache import HeaderCache, Layer
from toyforge.precompile.leading_includes import Place
from toyforge.precompile.origins import Origin, Origins
from toyforge.precompile.recipes import Describer, vocabulary_of
from toyforge.precompile.records import Build
from toyforge.precompile.survey import EXTRA_COST_OF_A_HEADER

_VERSIONS_KEPT = 4
# However little a layer holds, making it takes as long as parsing this much text.
_FIXED_COST_IN_BYTES = 600_000


class ProjectLayers:
    """A portable layer names its files from the build tree, so it serves every clone whose headers are the same."""

    def __init__(
        self, build: Build, origins: Origins, describer: Describer, library: Sequence[Layer], portable: bool
    ) -> None:
        self._origins, self._describer, self._library, self.portable = origins, describer, library, portable
        self._cache = HeaderCache(Path(build.cache))
        self._current: dict[str, Layer | None] = {}
        options = describer.folder_options(with_own=True)
        self._folders = list(map(origins.through_the_tree, options)) if portable else options

    def shared(self, places: Sequence[Place], users_of: Callable[[Place], int], may_add: bool) -> list[Layer]:
        """Return the layers that pay, each after its parent. One may end wherever another source parts ways."""
        users = [*map(users_of, places), 1]
        cuts = [(place, count) for place, (count, later) in zip(places, pairwise(users), strict=True) if count > later]
        chain: list[Layer] = []
        for place, count in cuts if self._describer.can_layer else reversed(cuts):
            layer = self.up_to(place, chain, may_add) if self._describer.can_layer or not chain else None
            chain += [layer] if layer and self._pays(layer, count) else []
        return chain

    def up_to(self, place: Place, chain: Sequence[Layer], may_add: bool) -> Layer | None:
        """Return a layer that takes `chain` to this place, if one stands exactly for what the source says so far."""
        parents = [*self._library, *chain] if self._describer.can_layer else []
        lines = [f"#include {self._spelled(each)}\n" for each in place.spellings]
        if not lines or (chain and chain[-1].recipe.includes == tuple(lines)):
            return None
        words = map(os.fsencode, (*lines, *self._folders, *self._describer.macros))
        key = self._describer.key([(each.folder.name, each.recipe.stamp) for each in parents], self.portable, *words)
        layer = self._stored(key) or (self._added(key, parents, lines) if may_add else None)
        return layer if layer and layer.recipe.is_useful and self._leaves_alone(place, [*parents, layer]) else None

    def _pays(self, layer: Layer, users: int) -> bool:
        # Without layering, it takes the place of the library's header.
        lost = 0 if self._describer.can_layer else sum(each.recipe.size for each in self._library)
        size = layer.recipe.size
        return users * (size - lost) >= (1 + EXTRA_COST_OF_A_HEADER) * size + _FIXED_COST_IN_BYTES

    def _stored(self, key: str) -> Layer | None:
        if not self._current.get(key):
            self._current[key] = next(filter(self._describer.is_current, self._cache.layers(key)), None)
        return self._current[key]

    def _added(self, key: str, parents: Sequence[Layer], lines: Sequence[str]) -> Layer | None:
        describer = self._describer
        with self._cache.describing(key):
            by_age = sorted(self._cache.layers(key), key=lambda layer: -layer.folder.stat().st_mtime_ns)
            for outdated in by_age[_VERSIONS_KEPT - 1 :]:
                remove_if_idle(outdated.folder)
            return self._stored(key) or describer.describe(
                lambda stamp: self._cache.folder_for(key, stamp),
                parents,
                lines,
                self._folders,
                lambda _: describer.macros,
            )

    def _spelled(self, spelling: str) -> str:
        name = spelling[1:-1]
        return spelling.replace(name, self._origins.through_the_tree(name)) if self.portable else spelling

    def _leaves_alone(self, place: Place, chain: Sequence[Layer]) -> bool:
        """Say whether the layers neither read a file that is unfinished at this place, nor name its guard."""
        own = (file for layer in chain for file in layer.recipe.files if self._origins.of(file) == Origin.OWN)
        is_read = any(os.path.samefile(file, unfinished) for file in own for unfinished in place.unfinished)
        return not (is_read or (place.guards and any(map(vocabulary_of(chain).mentions, place.guards))))
