"""Finds or makes the precompiled header that suits one compile best."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from toyforge.base.files import replacing
from toyforge.base.locks import held, remove_if_idle
from toyforge.project.precompile.compiler import FOLDER_OPTIONS, MACRO_OPTIONS, Compile, Option, Outcome, run, words
from toyforge.project.precompile.includes import File, Origins, read_tree, real_path
from toyforge.project.precompile.planning import worth_making
from toyforge.project.precompile.preamble import Preamble
from toyforge.project.precompile.records import Build
from toyforge.project.precompile.store import STDIN_NAME, Header, Recipe, Store, read_header, stamp_of
from toyforge.project.precompile.survey import BYTES_PER_BIT, Survey, survey_of

_LEAST_GAIN_BYTES = 400_000
_LEAST_LAYER_BYTES = 50_000
# Clang 20 loses some of libstdc++'s macros along a chain of precompiled headers.
_FIRST_TO_LAYER = 21
_STANDARD_LIBRARY_BYTES = 2_000_000
_BYTES_PER_BYTE_OF_TEXT = 10
# -Wdeprecated defines a macro, and -Wp, passes on other options.
_WARNING_OPTION = re.compile(r"-W(?!(no-)?deprecated$|p,).*")


class Supply:
    def __init__(self, build: Build, call: Compile, preamble: Preamble, origins: Origins) -> None:
        self._build, self._call, self._preamble, self._origins = build, call, preamble, origins
        self._store = Store(Path(build.cache))
        self._command = [call.compiler, *words(list(self._options_that_matter())), "-xc++-header"]
        # The driver's own account of the flags is free of repeats, and of an order that does not matter.
        account = run([*self._command, "-###", "-c", "-", "-o", "-"], cwd="/").stderr
        self._key = hashlib.sha256(account).hexdigest()
        self._can_layer = any(int(major) >= _FIRST_TO_LAYER for major in re.findall(rb"clang version (\d+)", account))
        self.making = 0.0
        """The CPU seconds spent on new headers."""

    def base_within(self, files: set[str], trace: Sequence[str]) -> Header | None:
        """Return the largest base that holds none but these files, after making one if that pays."""
        header = self._largest_within(files)
        if self._preamble.weight(files - header.recipe.files if header else files) > _LEAST_GAIN_BYTES:
            with self._store.choosing():
                self._add_recipe(self._worth_making(files))
        while header := self._largest_within(files):
            header = self._made(header, trace)
            if not header.recipe.is_rejected:
                # If clang was killed or the disk is full, a later compile tries again.
                return header if header.is_made else None
        return None

    def layer_on(self, base: Header, trace: Sequence[str]) -> Header | None:
        """Return a header with all of the source's library headers. It costs little more than the rest's one parse."""
        files = self._preamble.files()
        rest = self._preamble.weight(files - base.recipe.files)
        if not self._can_layer or rest < _LEAST_LAYER_BYTES:
            return None
        # If every source had such a layer, they must not crowd the bases out of the cache.
        if rest * _BYTES_PER_BYTE_OF_TEXT * len(self._survey(files).sources) > self._build.cache_bytes / 2:
            return None
        with self._store.choosing():
            layer = self._add_recipe(set(filter(self._origins.is_llvm, files)), base)
        if not (layer and base.recipe.files < layer.recipe.files <= files):
            return None
        layer = self._made(layer, trace)
        return layer if layer.is_made else None

    def _options_that_matter(self) -> Iterator[Option]:
        """Leave out what cannot change the library's headers, so that other targets and projects share the result."""
        files = [file for group in self._preamble.groups for header in group.headers for file in header.files()]
        for name, value in self._call.meaningful_options:
            if name in FOLDER_OPTIONS:
                if not self._origins.is_own(os.path.join(os.path.realpath(value), "")):
                    yield name, os.path.normpath(os.path.abspath(value))
            elif _WARNING_OPTION.fullmatch(name):
                if not all(file.is_system for file in files):
                    yield name, value
            elif name not in MACRO_OPTIONS:
                yield name, value

    def _macros_for(self, files: Collection[str]) -> tuple[str, ...]:
        given = {re.split(r"\W", value)[0]: kind + value for kind, value in self._call.options if kind in MACRO_OPTIONS}
        mentioned = (name for name in given if not self._preamble.mentioning(os.fsencode(name)).isdisjoint(files))
        return tuple(given[name] for name in sorted(mentioned))

    def _usable(self) -> list[Header]:
        """Return the bases that have this compile's flags."""
        headers = (each for each in self._store.headers(self._key) if not (each.recipe.is_rejected or each.recipe.base))
        return [each for each in headers if each.recipe.macros == self._macros_for(each.recipe.files)]

    def _largest_within(self, files: set[str]) -> Header | None:
        fitting = [each for each in self._usable() if each.recipe.files <= files]
        for header in sorted(fitting, key=lambda each: -self._preamble.weight(each.recipe.files)):
            if header.is_current:
                return header
            remove_if_idle(header.folder)
        return None

    def _add_recipe(self, chosen: set[str], base: Header | None = None) -> Header | None:
        """Put a header into the store, still unmade, so that the other compiles count on it."""
        headers = (header for group in self._preamble.groups for header in group.headers)
        if not (includes := tuple(_outermost(headers, chosen))):
            return None
        listing = self._run(includes, self._macros_for(self._preamble.files()), "-E")
        _, *included = read_tree(STDIN_NAME, listing.stdout).files()
        read = frozenset(file.path for file in included)
        recipe = Recipe(includes, self._macros_for(read), read, stamp_of(read), is_rejected=listing.status == 1)
        if base:
            made = base.file.stat().st_mtime_ns
            recipe = replace(recipe, base=base.folder.name, base_time=made, seconds=base.recipe.seconds)
        folder = self._store.folder_for(self._key, [includes, recipe.macros, recipe.stamp, recipe.base_time])
        if listing.status <= 1 and not read_header(folder):
            Header(folder, recipe).save()
        return read_header(folder)

    def _worth_making(self, files: set[str]) -> set[str]:
        """Return those of LLVM's headers among these files that the project's sources would gain most from."""
        mine, survey = list(filter(self._origins.is_llvm, files)), self._survey(files)
        within = survey.as_set(mine)
        source = real_path(self._call.source)
        others = [int(headers, 16) for path, headers in survey.sources.items() if path != source]
        existing = [set(filter(self._origins.is_llvm, header.recipe.files)) for header in self._usable()]
        known = [survey.as_set(each) for each in existing if each <= survey.bits.keys()]
        least_gain, floor = _LEAST_GAIN_BYTES // BYTES_PER_BIT, _STANDARD_LIBRARY_BYTES // BYTES_PER_BIT
        chosen = worth_making(within, others, known, least_gain, floor)
        if chosen.bit_count() * BYTES_PER_BIT * _BYTES_PER_BYTE_OF_TEXT > self._build.cache_bytes:
            return set()
        return {path for path in mine if survey.has(chosen, path)}

    def _survey(self, files: set[str]) -> Survey:
        return survey_of(Path(self._build.tree), self._origins, list(filter(self._origins.is_llvm, files)))

    def _made(self, header: Header, trace: Sequence[str]) -> Header:
        """Wait for the compile that is making this header, or else make it. Either way, it counts as used now."""
        with held(header.folder):
            header = read_header(header.folder) or header
            if header.is_made or header.recipe.is_rejected:
                return header
            on_base = ("-include-pch", str(header.base_file)) if header.base_file else ()
            with replacing(header.file) as draft:
                draft.touch()
                action = ("-c", "-fpch-instantiate-templates", "-o", str(draft), *on_base, *trace)
                made = self._run(header.recipe.includes, header.recipe.macros, *action)
                draft.touch()
                size = 0 if made.status or made.stderr else draft.stat().st_size
            self.making += made.seconds
            seconds = header.recipe.seconds + made.seconds
            recipe = replace(header.recipe, is_rejected=bool(made.diagnostics), size=size or -1, seconds=seconds)
            header = Header(header.folder, recipe)
            header.save()
            self._store.shrink_to(self._build.cache_bytes)
        return header

    def _run(self, includes: Iterable[str], macros: Iterable[str], *action: str) -> Outcome:
        text = "".join(f"#include <{self._origins.include_name(path)}>\n" for path in includes)
        return run([*self._command, *macros, *action, "-"], os.fsencode(text))


def _outermost(files: Iterable[object], chosen: set[str]) -> Iterator[str]:
    """Yield the chosen headers that no other chosen one led to, in the order in which the source reads them."""
    for file in files:
        if isinstance(file, File):
            is_chosen = file.path in chosen and file.path.endswith(".h")
            yield from [file.path] if is_chosen else _outermost(file.contents, chosen)
