"""An estimate of which of LLVM's headers each source of a project includes. It guides choices, and proves nothing."""

import itertools
import os
import re
import shlex
from collections.abc import Collection, Iterable
from functools import cache, partial
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.project.precompile.compiler import Compile
from toyforge.project.precompile.includes import Origins, read_bytes, real_path
from toyforge.project.precompile.planning import reaches_past_code

BYTES_PER_BIT = 4096

_FILE_NAME = "includes.json"
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]+)')
_size = cache(os.path.getsize)


class Survey(documents.Record, frozen=True):
    """A set of headers is an integer in which each has bits in step with its size, so that a bit count weighs it."""

    database_time: int
    bits: dict[str, tuple[int, int]]
    """Each header's first bit, and how many it has."""
    sources: dict[str, str]
    """Each source's set, in hexadecimal."""

    def as_set(self, paths: Iterable[str]) -> int:
        return sum(((1 << count) - 1) << first for first, count in filter(None, map(self.bits.get, paths)))

    def has(self, headers: int, path: str) -> bool:
        return path in self.bits and bool(headers >> self.bits[path][0] & 1)


class _Entry(msgspec.Struct):
    directory: str
    command: str


def survey_of(tree: Path, origins: Origins, needed: Collection[str]) -> Survey:
    """Return the tree's survey. It is made again if CMake has run since, or if it lacks one of these headers."""
    database = tree / "compile_commands.json"
    time = database.stat().st_mtime_ns if database.exists() else 0
    last = documents.read_or_none(tree / _FILE_NAME, Survey)
    if last and last.database_time == time and last.bits.keys() >= set(needed):
        return last
    reader = _Reader(origins)
    sources = {}
    for entry in msgspec.json.decode(database.read_bytes(), type=list[_Entry]) if time else ():
        if (call := Compile.parse(shlex.split(entry.command))) and call.is_ordinary_cxx:
            call = call.with_paths(partial(os.path.join, entry.directory))
            sources[real_path(call.source)] = reader.llvm_headers(real_path(call.source), tuple(call.folders))
    bits, first = {}, 0
    for header in sorted(set(needed).union(last.bits if last else (), *sources.values())):
        if os.path.exists(header):
            bits[header] = (first, os.path.getsize(header) // BYTES_PER_BIT + 1)
            first += bits[header][1]
    survey = Survey(time, bits, {})
    survey.sources.update({source: f"{survey.as_set(headers):x}" for source, headers in sources.items()})
    documents.write_json(tree / _FILE_NAME, survey)
    return survey


class _Reader:
    """Follows #include lines whatever conditions they stand in. Generated files need not exist yet."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._includes: dict[str, list[str]] = {}

    def llvm_headers(self, source: str, folders: tuple[str, ...]) -> set[str]:
        """Return those that a precompiled header for this source may hold."""
        leading, whole = (self._reached(start, folders) for start in (self._leading(source, folders), [source]))
        return whole if reaches_past_code(*(sum(map(_size, each)) for each in (leading, whole))) else leading

    def _leading(self, source: str, folders: tuple[str, ...]) -> list[str]:
        """Return the includes before the first declarations, which are taken to be in the first header that is own."""
        leading: list[str] = []
        own = [source]
        for path in own:
            includes = self._included_by(path, folders)
            foreign = list(itertools.takewhile(lambda each: not self._origins.is_own(each), includes))
            leading += foreign
            own += [each for each in includes[len(foreign) :][:1] if each not in own]
        return leading

    def _reached(self, start: list[str], folders: tuple[str, ...]) -> set[str]:
        found, pending = set(start), list(start)
        while pending:
            fresh = set(self._included_by(pending.pop(), folders)) - found
            found |= fresh
            pending += fresh
        return set(filter(self._origins.is_llvm, found))

    def _included_by(self, path: str, folders: tuple[str, ...]) -> list[str]:
        if path not in self._includes:
            names = map(os.fsdecode, _INCLUDE.findall(read_bytes(path)) if os.path.isfile(path) else ())
            places = ([os.path.join(folder, name) for folder in (*folders, os.path.dirname(path))] for name in names)
            files = (next(filter(os.path.isfile, each), None) for each in places)
            self._includes[path] = [real_path(file) for file in files if file]
        return self._includes[path]
