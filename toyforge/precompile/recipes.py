"""Writes the recipe of a new layer: what its includes read, define and mention, as the preprocessor shows it."""

import hashlib
import os
import re
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import write_if_changed
from toyforge.base.machine import HOST
from toyforge.precompile import clone_paths, lookups, private_fields
from toyforge.precompile.compiler import FOLDER_OPTIONS, MACRO_OPTIONS, Compile, Outcome, read_bytes, run
from toyforge.precompile.header_cache import Layer, Recipe
from toyforge.precompile.instantiation import OwnText
from toyforge.precompile.origins import THROUGH_THE_TREE, Origin, Origins
from toyforge.precompile.preprocessed import Part, Vocabulary, collect_vocabulary, parts_of
from toyforge.precompile.records import Build

_LEAST_BYTES = 100_000
_BYTES_PER_BYTE_OF_TEXT = 10
# Clang 20 loses some of libstdc++'s macros along a chain of precompiled headers.
_FIRST_TO_LAYER = 21
_NEXT_READING = "#pragma toyforge reads\n"
_NO_FILE = b'# 1 "<none>"\n'
_INCLUDED = re.compile(rb'\n#(?:include|include_next|import) ["<]([^">\n]+)[">].*')
_DEFINITION = re.compile(rb"\n#(?:define|undef) .*")
# A precompiled header does not keep the state of every pragma.
_PRAGMA = re.compile(rb"\n *#pragma(?! (?:clang|GCC) diagnostic)")
_PRAGMA_ONCE = re.compile(rb"pragma\W+once")
_DEPENDS_ON_THE_SOURCE = ("__BASE_FILE__", "__INCLUDE_LEVEL__")


def vocabulary_of(chain: Iterable[Layer]) -> Vocabulary:
    return Vocabulary(*(layer.vocabulary.read_bytes() for layer in chain))


def own_text_after(chain: Iterable[Layer], text: bytes) -> OwnText:
    return OwnText(text, (name for layer in chain for name in layer.recipe.functions))


def count_unaffected(chain: Sequence[Layer], later: OwnText) -> int:
    """Return how many of these layers, from the first on, have no template that may find something in `later`."""
    counts = range(len(chain), 0, -1)
    return next((count for count in counts if later.adds_nothing_to(vocabulary_of(chain[:count]))), 0)


def skipping(chain: Iterable[Layer]) -> list[str]:
    """Return the options under which the preprocessor passes over these layers' files."""
    return [word for layer in chain for word in ("-imacros", str(layer.definitions))]


def _idle_fields(chain: Sequence[Layer], own: Sequence[Part], declared: OwnText) -> list[private_fields.Field]:
    warned_about = OwnText(b"".join(part.text for part in own if not part.is_system))
    earlier = chain[-1].recipe.idle_fields if chain else ()
    return private_fields.after(
        [*earlier, *private_fields.declared_by(warned_about.declarations)], declared.declarations
    )


class Describer:
    """Runs one compile's compiler on lines of includes, with its options less its macros and the project's folders."""

    def __init__(self, build: Build, call: Compile, origins: Origins) -> None:
        self._build, self._call, self._origins = build, call, origins
        self.own_folders = [folder for folder in call.folders if origins.of_folder(folder) == Origin.OWN]
        self.macros = [name + value for name, value in call.options if name in MACRO_OPTIONS]
        self._settings = [name for name, _ in call.options if name not in FOLDER_OPTIONS + MACRO_OPTIONS]

    def folder_options(self, with_own: bool) -> list[str]:
        given = (each for each in self._call.options if each[0] in FOLDER_OPTIONS)
        kept = (each for each in given if with_own or each[1] not in self.own_folders)
        return [word for name, folder in kept for word in (name, os.path.join(self._build.tree, folder))]

    def run(self, lines: Iterable[str], *options: str) -> Outcome:
        argv = [self._call.compiler, "-xc++-header", *self._settings, *options, "-"]
        text = "".join(lines)
        is_portable = any(THROUGH_THE_TREE in each for each in (text, *options))
        return run(argv, os.fsencode(text), cwd=self._build.tree if is_portable else "/")

    def key(self, *contents: object) -> str:
        return documents.fingerprint(
            [self._build.toolchain_identity, hashlib.sha256(self._driver_command).digest(), contents]
        )

    @property
    def can_layer(self) -> bool:
        return all(int(major) >= _FIRST_TO_LAYER for major in re.findall(rb"version (\d+)", self._driver_command)[:1])

    @cached_property
    def system_folders(self) -> list[str]:
        """Those that are searched among the compile's own, such as the ones from the compiler's configuration."""
        command = shlex.split(os.fsdecode(self._driver_command).rstrip().rpartition("\n")[2])
        return [folder for option, folder in pairwise(command) if option == "-isystem"]

    @cached_property
    def _driver_command(self) -> bytes:
        """What clang's driver would run. It has the options without repeats, and the compiler's version."""
        return self.run((), *self.folder_options(with_own=False), "-###", "-c", "-o", "-").stderr

    def describe(
        self,
        folder_for: Callable[[str], Path],
        chain: Sequence[Layer],
        lines: Sequence[str],
        folders: Sequence[str],
        macros_for: Callable[[Vocabulary], Iterable[str]],
    ) -> Layer | None:
        """Store a layer that takes `chain` to the end of these lines. `folders` are the options for its includes.

        `folder_for` is given the layer's stamp, and `macros_for` the names that it and its parents mention.
        """
        started = time.time_ns()
        options = ("-E", "-dD", "-dI", "-Werror=date-time", *folders, *self.macros, *skipping(chain))
        if (output := self.run([_NEXT_READING, *lines] * 2, *options)).status:
            return None
        before, first, second = (parts_of(_NO_FILE + each) for each in output.stdout.split(_NEXT_READING.encode(), 2))
        parts = [part for part in before if part.file == "<built-in>"] + first
        in_files = [part for part in parts if not part.file.startswith("<")]
        sources = {file: read_bytes(file) for file in sorted({part.file for part in in_files})}
        text = b"".join(part.text for part in parts)
        names = set(map(os.fsdecode, _INCLUDED.findall(text))).union(*map(lookups.probed_names, sources.values()))

        code = [part._replace(text=_DEFINITION.sub(b"", _INCLUDED.sub(b"", part.text))) for part in in_files]
        own = [part for part in code if self._origins.of(part.file) == Origin.OWN]
        own_text, own_files = b"".join(part.text for part in own), {part.file for part in own}
        declared = own_text_after(chain, own_text)
        # One macro's value may name another.
        values = [os.fsencode(macro.partition("=")[2]) for macro in self.macros]
        library_text, own_output = (
            b"".join(part.text for part in parts if (part.file in own_files) == is_own) for is_own in (False, True)
        )
        collected = collect_vocabulary([*sources.values(), *values], library_text, own_output, declared.templates)
        known = Vocabulary(collected, *(layer.vocabulary.read_bytes() for layer in chain))
        idle_fields = _idle_fields(chain, own, declared)
        reasons_against = (
            private_fields.are_in_doubt(idle_fields),
            not _LEAST_BYTES <= len(text) <= self._build.cache_bytes / _BYTES_PER_BYTE_OF_TEXT,
            # The compile reads the source's includes after the precompiled header, where they must do nothing.
            _INCLUDED.sub(b"", b"".join(part.text for part in second)).strip(),
            any(map(known.mentions, _DEPENDS_ON_THE_SOURCE)),
            _PRAGMA.search(own_text),
            any(lookups.has_untraceable_lookups(sources[file]) for file in own_files),
        )
        recipe = Recipe(
            includes=tuple(lines),
            parent=chain[-1].folder.name if chain else None,
            folders=tuple(folders),
            macros=tuple(macros_for(known)),
            files=tuple(sources),
            names=tuple(sorted(names)),
            stamp=self._stamp(sources, names, folders),
            asks_for_a_place=clone_paths.asks_for_a_place(code) or clone_paths.spells_a_path(own),
            unaffected_parents=count_unaffected(chain, declared),
            functions=tuple(sorted(declared.functions)),
            idle_fields=tuple(idle_fields),
            size=len(text),
            is_useful=not any(reasons_against),
        )
        if self.has_changed_since(recipe, started):
            return None
        layer = Layer(folder_for(recipe.stamp), recipe)
        if recipe.is_useful:
            definitions = (line for part in in_files for line in _DEFINITION.findall(part.text))
            skip = b"".join([b"#pragma clang system_header", *definitions, b"\n"])
            # No macro makes the preprocessor skip such a file, so it must have read it.
            has_pragma_once = any(_PRAGMA_ONCE.search(sources[file]) for file in own_files)
            write_if_changed(layer.definitions, os.fsencode("".join(lines)) if has_pragma_once else skip)
            write_if_changed(layer.vocabulary, collected)
        layer.save()
        return layer

    def is_current(self, layer: Layer) -> bool:
        return layer.recipe.stamp == self._stamp(layer.recipe.files, layer.recipe.names, layer.recipe.folders)

    def has_changed_since(self, recipe: Recipe, moment: int) -> bool:
        return any(os.stat(file).st_ctime_ns >= moment for file in recipe.files if self._origins.of(file) == Origin.OWN)

    def _stamp(self, files: Iterable[str], names: Iterable[str], folder_options: Sequence[str]) -> str:
        """Clang looks neither whether a system header has changed since it was precompiled, nor for new files."""
        beside = (os.path.dirname(file) for file in files if self._origins.of(file) == Origin.OWN)
        folders = (each for each in folder_options[1::2] if self._origins.of_folder(each) != Origin.TOOLCHAIN)
        found = lookups.existing([*beside, *folders, *HOST.system_include_folders], names)
        return documents.fingerprint([list(self._states(files)), found])

    def _states(self, files: Iterable[str]) -> Iterator[object]:
        """The project's files count by their contents, which are the same in every clone."""
        for file in files:
            try:
                if self._origins.of(file) == Origin.OWN:
                    yield hashlib.sha256(read_bytes(file)).digest()
                else:
                    yield (status := os.stat(file)).st_size, status.st_mtime_ns
            except FileNotFoundError:
                yield None
