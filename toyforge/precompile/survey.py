"""What the sources of a build have in common. It guides the choice of headers, and proves nothing."""

import hashlib
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from operator import eq
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.precompile.compiler import Compile, read_bytes, words
from toyforge.precompile.leading_includes import Place, beginning_of
from toyforge.precompile.origins import Origins

_FILE = ".toyforge/beginnings.json"
_INCLUDE = re.compile(rb'\n[ \t]*#[ \t]*include[ \t]*["<]([\w./+-]+)')
_BYTES_OF_A_SYSTEM_HEADER = 50_000
# A larger project would fill the cache with headers that may never be used.
_MOST_SOURCES_FOR_SPARE_HEADERS = 16

EXTRA_COST_OF_A_HEADER = 0.4
"""Making a header and using it takes about this much longer than parsing its text."""


class Survey(documents.Record, frozen=True):
    database_time: int
    beginnings: dict[str, list[str]]
    """The library includes that begin each source."""
    users: dict[str, int] = {}  # noqa: RUF012 - msgspec copies it
    """How many sources reach each place past the project's own text, with the same options, if several do."""
    affords_spare_headers: bool = False
    """Whether the shared headers save enough to pay for those that only a later build will gain from."""

    def others_than(self, source: str) -> list[list[str]]:
        return [includes for path, includes in self.beginnings.items() if path != source]

    def users_of(self, call: Compile, place: Place) -> int:
        return self.users.get(_name_of(call, place), 1)


class _CompileCommand(msgspec.Struct):
    command: str


def survey_of(tree: Path, origins: Origins, system_folders: Sequence[str]) -> Survey:
    database = tree / "compile_commands.json"
    if not database.exists():
        return Survey(0, {})
    time = database.stat().st_mtime_ns
    survey = documents.read_or_none(tree / _FILE, Survey)
    if not survey or survey.database_time != time:
        calls = _compiles_in(database)
        beginnings = [(call, beginning_of(call, origins, system_folders)) for call in calls]
        library = {call.source: [each.spelling for each in beginning.library] for call, beginning in beginnings}
        users = Counter(_name_of(call, place) for call, beginning in beginnings for place in beginning.places)
        shared = {name: count for name, count in users.items() if count > 1}
        survey = Survey(time, library, shared, _affords_spare_headers(calls, library))
        documents.write_json(tree / _FILE, survey)
    return survey


def shared_length(mine: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, mine, other)))


def _name_of(call: Compile, place: Place) -> str:
    return hashlib.sha256(os.fsencode("\0".join([*words(call.options), *place.spellings]))).hexdigest()[:16]


def _compiles_in(database: Path) -> list[Compile]:
    entries = msgspec.json.decode(database.read_text("utf-8", "replace"), type=list[_CompileCommand])
    # Whether a source uses modules is not known until it has been scanned.
    calls = (Compile.parse([word for word in shlex.split(each.command) if word[:1] != "@"]) for each in entries)
    return [call for call in calls if call and call.can_take_a_header]


def _affords_spare_headers(calls: Sequence[Compile], beginnings: Mapping[str, Sequence[str]]) -> bool:
    """The bytes that a source includes stand for the time that it takes to parse them."""
    if len(calls) > _MOST_SOURCES_FOR_SPARE_HEADERS:
        return False
    folders = tuple(dict.fromkeys(folder for call in calls for folder in call.folders))
    runs, saved = [beginnings[call.source] for call in calls], 0
    for place, run in enumerate(runs):
        length = max((shared_length(run, earlier) for earlier in runs[:place]), default=0)
        saved += _bytes_behind((_find(spelling[1:-1], folders) for spelling in run[:length]), folders)
    if not saved:
        return False
    return saved >= EXTRA_COST_OF_A_HEADER * (sum(_bytes_behind([call.source], folders) for call in calls) - saved)


def _bytes_behind(files: Iterable[str], folders: tuple[str, ...]) -> int:
    """Return the size of these files with all that they may include."""
    found = set(files)
    pending = list(found)
    while pending:
        fresh = _size_and_includes(pending.pop(), folders)[1] - found
        found |= fresh
        pending += fresh
    return sum(_size_and_includes(file, folders)[0] for file in found)


@cache
def _size_and_includes(file: str, folders: tuple[str, ...]) -> tuple[int, set[str]]:
    if not os.path.isfile(file):
        return _BYTES_OF_A_SYSTEM_HEADER, set()
    # Generated files are the largest, and include little.
    names = () if file.endswith(".inc") else _INCLUDE.findall(b"\n" + read_bytes(file))
    return os.path.getsize(file), {_find(name.decode(), (os.path.dirname(file), *folders)) for name in names}


def _find(name: str, folders: Sequence[str]) -> str:
    """Return the name itself if no folder has such a file."""
    return next(filter(os.path.isfile, (os.path.normpath(f"{folder}/{name}") for folder in folders)), name)
