"""Has clang make the precompiled files for a chain of layers, unless the cache has them."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from toyforge.base import documents
from toyforge.base.errors import ToyforgeError
from toyforge.base.file_locks import held
from toyforge.base.files import replacing
from toyforge.precompile.compiler import cpu_of_children
from toyforge.precompile.header_cache import Layer, read_layer
from toyforge.precompile.origins import FROM_THE_TREE
from toyforge.precompile.recipes import Describer

# A layer's stamp holds the contents of the project's headers, whose times differ in each clone.
_FOR_THE_PROJECTS_FILES = ["-Xclang", "-fno-pch-timestamp", FROM_THE_TREE]


@dataclass(frozen=True)
class Header:
    file: Path
    chain: Sequence[Layer]
    seconds: float
    """What it took to make, with its parents."""


class HeaderFiles:
    """Compiles that need the same file take turns, and the first makes it."""

    def __init__(self, describer: Describer, trace: Callable[[str], list[str]]) -> None:
        self._describer, self._trace = describer, trace
        self.making = 0.0
        """The CPU seconds spent on new files."""

    def header_for(self, library: Sequence[Layer], own: Sequence[Layer], instantiated: int) -> Header | None:
        """Return the precompiled header for as many of these layers as clang compiles without a message.

        So many of them, from the first on, may have their templates instantiated.
        """
        header = None
        for below, layer in enumerate([*library, *own]):
            options = _FOR_THE_PROJECTS_FILES * (below >= len(library))
            longer = self._header_on(header, layer, instantiated, options)
            if not longer and options and below < instantiated:
                # Instantiating fails where a template needs a class that the source has yet to define.
                longer = self._header_on(header, layer, instantiated := below, options)
            if not longer:
                break
            header = longer
        return header

    def _header_on(
        self, parent: Header | None, layer: Layer, instantiated: int, options: Sequence[str]
    ) -> Header | None:
        is_instantiated = len(parent.chain if parent else ()) < instantiated
        options = [*options, *["-fpch-instantiate-templates"] * is_instantiated]
        kind = "instantiated" if is_instantiated else f"parsed{instantiated}"
        # A file fits only the very file that it was made on.
        made_from = documents.fingerprint([options, parent and parent.file.stat().st_mtime_ns])
        file = layer.folder / f"{kind}-{made_from[:16]}.pch"
        on_parent = ["-include-pch", str(parent.file)] if parent else []
        if (seconds := self._seconds_to_make(layer, file, [*options, *on_parent])) is None:
            return None
        return Header(file, [*(parent.chain if parent else ()), layer], seconds + (parent.seconds if parent else 0))

    def _seconds_to_make(self, layer: Layer, file: Path, options: Sequence[str]) -> float | None:
        """Wait for the compile that is making this file, or else make it. Return None if there is none."""
        with held(layer.folder):
            recipe = (read_layer(layer.folder) or layer).recipe
            if file.name in recipe.seconds and (file.exists() or recipe.seconds[file.name] is None):
                os.utime(layer.folder)
                return recipe.seconds[file.name]
            for outdated in layer.folder.glob(f"{file.name.partition('-')[0]}-*.pch"):
                outdated.unlink()
            before, started = cpu_of_children(), time.time_ns()
            if not self._describer.is_current(layer):
                return None
            with replacing(file) as draft:
                trace = self._trace(layer.folder.name)
                action = ("-c", "-o", str(draft), *options, *trace)
                made = self._describer.run(recipe.includes, *recipe.folders, *recipe.macros, *action)
                draft.touch()
                if self._describer.has_changed_since(recipe, started):
                    raise ToyforgeError("a header changed while it was being precompiled")
            self.making += (seconds := cpu_of_children() - before)
            result = None if made.status or made.stderr else seconds
            if result is None:
                file.unlink()
            # If clang was killed or the disk is full, a later compile tries again.
            if result is not None or made.files_in_diagnostics:
                Layer(layer.folder, replace(recipe, seconds=recipe.seconds | {file.name: result})).save()
            return result
