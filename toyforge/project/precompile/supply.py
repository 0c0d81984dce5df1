"""Makes the precompiled files of a chain of layers."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from toyforge.base.files import replacing
from toyforge.base.locks import held
from toyforge.project.precompile.compiler import cpu_of_children
from toyforge.project.precompile.layers import Layers
from toyforge.project.precompile.store import Layer, read_layer


@dataclass(frozen=True)
class Header:
    file: Path
    chain: Sequence[Layer]
    seconds: float
    """What it took to make, with its parents."""


class Supply:
    def __init__(self, layers: Layers, trace: Callable[[str], list[str]]) -> None:
        self._layers, self._trace = layers, trace
        self.making = 0.0
        """The CPU seconds spent on new files."""

    def header_for(self, chain: Sequence[Layer], instantiated: bool) -> Header | None:
        """Return the precompiled header for as many of these layers as clang takes without a word."""
        header = None
        for count, layer in enumerate(chain, 1):
            # A file fits only the very file that it was made on.
            made_on = header.file.stat().st_mtime_ns if header else 0
            file = layer.folder / f"{'instantiated' if instantiated else 'parsed'}-{made_on}.pch"
            options = ["-fpch-instantiate-templates"] if instantiated else []
            options += ["-include-pch", str(header.file)] if header else []
            if (seconds := self._seconds_to_make(layer, file, options)) is None:
                break
            header = Header(file, chain[:count], seconds + (header.seconds if header else 0))
        return header

    def _seconds_to_make(self, layer: Layer, file: Path, options: Sequence[str]) -> float | None:
        """Wait for the compile that is making this file, or else make it. Return None if there is none."""
        with held(layer.folder):
            recipe = (read_layer(layer.folder) or layer).recipe
            if file.name in recipe.seconds and (file.exists() or recipe.seconds[file.name] is None):
                os.utime(layer.folder)
                return recipe.seconds[file.name]
            for outdated in layer.folder.glob(f"{file.name.partition('-')[0]}-*.pch"):
                outdated.unlink()
            before = cpu_of_children()
            with replacing(file) as draft:
                trace = self._trace(layer.folder.name)
                made = self._layers.run(recipe.includes, *recipe.macros, "-c", "-o", str(draft), *options, *trace)
                draft.touch()
            self.making += (seconds := cpu_of_children() - before)
            result = None if made.status or made.stderr else seconds
            if result is None:
                file.unlink()
            # If clang was killed or the disk is full, a later compile tries again.
            if result is not None or made.files_in_diagnostics:
                Layer(layer.folder, replace(recipe, seconds=recipe.seconds | {file.name: result})).save()
            return result
