"""Finds the layers that stand for a source's beginning, and describes those that are new."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import write_if_changed
from toyforge.base.locks import remove_if_idle
from toyforge.base.platform import HOST
from toyforge.project.precompile import lookups, own_path, planning, vocabulary
from toyforge.project.precompile.beginning import beginning_of
from toyforge.project.precompile.compiler import (
    FOLDER_OPTIONS,
    MACRO_OPTIONS,
    Compile,
    Outcome,
    macro_name,
    read_bytes,
    run,
)
from toyforge.project.precompile.origins import Origin, Origins
from toyforge.project.precompile.preprocessed import Part, parts_of
from toyforge.project.precompile.records import Build
from toyforge.project.precompile.store import Layer, Recipe, Store, read_layer
from toyforge.project.precompile.vocabulary import Vocabulary

_LEAST_BYTES = 200_000
_BYTES_PER_BYTE_OF_TEXT = 10
# Clang 20 loses some of libstdc++'s macros along a chain of precompiled headers.
_FIRST_TO_LAYER = 21
_SECOND_READING = "#pragma toyforge again\n"
_INCLUDED = re.compile(rb'\n#(?:include|include_next|import) ["<]([^">\n]+)[">].*')
_DEFINITION = re.compile(rb"\n#(?:define|undef) .*")
_DEPENDS_ON_THE_SOURCE = ("__BASE_FILE__", "__INCLUDE_LEVEL__")


def vocabulary_of(chain: Iterable[Layer]) -> Vocabulary:
    return Vocabulary(*(layer.vocabulary.read_bytes() for layer in chain))


def skipping(chain: Iterable[Layer]) -> list[str]:
    """Return the options under which the preprocessor passes over these layers' files."""
    return [word for layer in chain for word in ("-imacros", str(layer.definitions))]


class Layers:
    """A layer is made without the project's folders and macros, so that other targets and projects can share it.

    It serves a compile only if those make no difference to it.
    """

    def __init__(self, build: Build, call: Compile, origins: Origins) -> None:
        self._build, self._call, self._origins, self._store = build, call, origins, Store(Path(build.cache))
        self._beginning = beginning_of(call, origins)
        self._includes = [each.spelling for each in self._beginning]
        self._own_folders = [folder for folder in call.folders if origins.of_folder(folder) == Origin.OWN]
        self._macros = [name + value for name, value in call.options if name in MACRO_OPTIONS]
        self._command = [call.compiler, "-xc++-header"]
        for name, value in call.options:
            if name not in FOLDER_OPTIONS + MACRO_OPTIONS:
                self._command.append(name)
            elif name in FOLDER_OPTIONS and value not in self._own_folders:
                self._command += [name, os.path.abspath(value)]
        # The driver's own account of the options is free of repeats, and names the compiler's version.
        self._account = self.run((), "-###", "-c", "-o", "-").stderr if self._beginning else b""

    def run(self, lines: Iterable[str], *options: str) -> Outcome:
        return run([*self._command, *options, "-"], os.fsencode("".join(lines)), cwd="/")

    def chain(self) -> list[Layer]:
        """Return the layers for as much of the beginning as pays, each after its parent."""
        if not self._beginning:
            return []
        chain = next(filter(None, map(self._stored, range(len(self._includes), 0, -1))), [])
        if _length(chain) < len(self._includes):
            others = planning.other_beginnings(Path(self._build.tree), self._call.source, self._origins)
            cuts = planning.cuts(self._includes, others, self._build.cache_bytes)
            can_layer = all(int(major) >= _FIRST_TO_LAYER for major in re.findall(rb"version (\d+)", self._account)[:1])
            for cut in cuts if can_layer else reversed(cuts):
                if cut > _length(chain) and (can_layer or not chain):
                    with self._store.describing(self._key(cut)):
                        chain = self._stored(cut) or self._extended(chain, cut)
        return chain[: self._count_unaffected(chain)]

    def _key(self, length: int) -> str:
        account = hashlib.sha256(self._account).hexdigest()
        return documents.fingerprint([self._build.toolchain_identity, account, self._includes[:length]])

    def _stored(self, length: int) -> list[Layer]:
        """Return a chain for exactly so many of the includes, or an empty one."""
        for layer in self._store.layers(self._key(length)):
            chain = [layer]
            while chain[0].recipe.parent and (parent := read_layer(layer.folder.with_name(chain[0].recipe.parent))):
                chain.insert(0, parent)
            if chain[0].recipe.parent or not all(map(self._is_current, chain)):
                remove_if_idle(layer.folder)
            elif layer.recipe.is_useful and layer.recipe.macros == self._macros_in(vocabulary_of(chain)):
                return chain
        return []

    def _extended(self, chain: list[Layer], length: int) -> list[Layer]:
        """Add a layer that reaches up to this include, unless it is of no use."""
        parent = chain[-1].folder.name if chain else None
        variant = [parent, chain and chain[-1].recipe.stamp, *map(os.fsencode, self._macros)]
        folder = self._store.folder_for(self._key(length), variant)
        layer = read_layer(folder) or self._describe(folder, chain, length)
        return [*chain, layer] if layer and layer.recipe.is_useful else chain

    def _describe(self, folder: Path, chain: Sequence[Layer], length: int) -> Layer | None:
        lines = [f"#include {spelling}\n" for spelling in self._includes[:length]]
        options = ("-E", "-dD", "-dI", "-Werror=date-time", *self._macros, *skipping(chain))
        output = self.run([*lines, _SECOND_READING, *lines], *options)
        if output.status:
            return None
        first, _, second = output.stdout.partition(_SECOND_READING.encode())
        # The compile reads the source's includes after the precompiled header, where they must do nothing.
        again = _INCLUDED.sub(b"", b"".join(text for _, text in parts_of(b'# 1 ""\n' + second)))
        skipped = {str(layer.definitions) for layer in chain} | {"<command line>"}
        parts = [part for part in parts_of(first) if part.file not in skipped]
        in_files = [part for part in parts if not part.file.startswith("<")]
        files = sorted({part.file for part in in_files})
        sources, text = list(map(read_bytes, files)), b"".join(part.text for part in parts)
        names = set(map(os.fsdecode, _INCLUDED.findall(text))).union(*map(lookups.probed_names, sources))

        # One macro's value may name another.
        values = [os.fsencode(macro.partition("=")[2]) for macro in self._macros]
        collected = vocabulary.collect([*sources, *values], text)
        known = Vocabulary(collected, *(layer.vocabulary.read_bytes() for layer in chain))
        fits = _LEAST_BYTES <= len(text) <= self._build.cache_bytes / _BYTES_PER_BYTE_OF_TEXT
        code = (Part(part.file, _DEFINITION.sub(b"", part.text)) for part in in_files)
        recipe = Recipe(
            includes=tuple(lines[_length(chain) :]),
            parent=chain[-1].folder.name if chain else None,
            macros=self._macros_in(known),
            files=tuple(files),
            names=tuple(sorted(names)),
            stamp=self._stamp(files, names),
            asks_for_a_place=own_path.asks_for_a_place(code),
            is_useful=fits and not again.strip() and not any(map(known.mentions, _DEPENDS_ON_THE_SOURCE)),
        )
        layer = Layer(folder, recipe)
        if recipe.is_useful:
            definitions = (line for part in in_files for line in _DEFINITION.findall(part.text))
            write_if_changed(layer.definitions, b"".join([b"#pragma clang system_header", *definitions, b"\n"]))
            write_if_changed(layer.vocabulary, collected)
        layer.save()
        return layer

    def _count_unaffected(self, chain: Sequence[Layer]) -> int:
        """Return how many of the layers read no file of the project's, and mention none of its include guards."""
        for count, layer in enumerate(chain):
            so_far = chain[: count + 1]
            guards = self._beginning[_length(so_far) - 1].guards
            is_named = guards and any(map(vocabulary_of(so_far).mentions, guards))
            if is_named or lookups.existing(self._own_folders, layer.recipe.names):
                return count
        return len(chain)

    def _macros_in(self, known: Vocabulary) -> tuple[str, ...]:
        return tuple(macro for macro in self._macros if known.mentions(macro_name(macro[2:])))

    def _is_current(self, layer: Layer) -> bool:
        return layer.recipe.stamp == self._stamp(layer.recipe.files, layer.recipe.names)

    def _stamp(self, files: Iterable[str], names: Iterable[str]) -> str:
        """Clang does not look whether a system header has changed since it was precompiled."""
        named = (folder for folder in self._call.folders if self._origins.of_folder(folder) == Origin.SYSTEM)
        found = lookups.existing([*named, *HOST.system_include_folders], names)
        return documents.fingerprint([list(_sizes_and_times(files)), found])


def _sizes_and_times(files: Iterable[str]) -> Iterator[tuple[int, int] | None]:
    for file in files:
        try:
            yield (status := os.stat(file)).st_size, status.st_mtime_ns
        except FileNotFoundError:
            yield None


def _length(chain: Iterable[Layer]) -> int:
    return sum(len(layer.recipe.includes) for layer in chain)
