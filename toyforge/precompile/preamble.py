"""The layer for all the includes at the top of one source, the project's own too."""

import os
from collections.abc import Sequence
from pathlib import Path

from toyforge.base.file_locks import remove_if_idle
from toyforge.precompile.beginning import preamble_of
from toyforge.precompile.compiler import Compile
from toyforge.precompile.describing import Describer
from toyforge.precompile.origins import Origins
from toyforge.precompile.records import Build
from toyforge.precompile.store import Layer, Store

_VERSIONS_KEPT = 4


class Preambles:
    """A portable layer names its files from the build tree, so it serves each clone whose headers have its contents."""

    def __init__(
        self, build: Build, call: Compile, origins: Origins, describer: Describer, parents: Sequence[Layer]
    ) -> None:
        self._build, self._call, self._origins = build, call, origins
        self._describer, self._parents, self._store = describer, parents, Store(Path(build.cache))

    def stored(self, portable: bool) -> Layer | None:
        layers = self._store.layers(self._key(portable)) if self._lines(portable) else []
        return next(filter(self._describer.is_current, layers), None)

    def add(self, portable: bool) -> Layer | None:
        if not (lines := self._lines(portable)):
            return None
        key, describer = self._key(portable), self._describer
        with self._store.describing(key):
            by_age = sorted(self._store.layers(key), key=lambda layer: -layer.folder.stat().st_mtime_ns)
            for outdated in by_age[_VERSIONS_KEPT - 1 :]:
                remove_if_idle(outdated.folder)
            return self.stored(portable) or describer.describe(
                lambda stamp: self._store.folder_for(key, stamp),
                self._parents,
                lines,
                self._folders(portable),
                lambda _: describer.macros,
            )

    def _lines(self, portable: bool) -> list[str]:
        source = self._call.source
        if not all(map(os.path.isabs, (source, *self._call.folders))):
            return []
        return preamble_of(self._origins.through_the_tree(source) if portable else source)

    def _folders(self, portable: bool) -> list[str]:
        options = self._describer.folder_options(with_own=True)
        return list(map(self._origins.through_the_tree, options)) if portable else options

    def _key(self, portable: bool) -> str:
        parents = [(layer.folder.name, layer.recipe.stamp) for layer in self._parents]
        words = (*self._lines(portable), *self._folders(portable), *self._describer.macros)
        return self._describer.key(parents, portable, *map(os.fsencode, words))
