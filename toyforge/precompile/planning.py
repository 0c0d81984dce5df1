"""Chooses where a source's beginning is cut into precompiled headers, so that sources which begin alike share them."""

import shlex
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.precompile.beginning import beginning_of
from toyforge.precompile.compiler import Compile
from toyforge.precompile.origins import Origins

_FILE_NAME = ".toyforge/beginnings.json"
_BYTES_OF_A_USUAL_HEADER = 20_000_000


class _Survey(documents.Record, frozen=True):
    database_time: int
    beginnings: dict[str, list[str]]
    """By source. They guide the choice, and prove nothing."""


class _Entry(msgspec.Struct):
    command: str


def cuts(mine: Sequence[str], others: Sequence[Sequence[str]], cache_bytes: int) -> list[int]:
    """Return the lengths at which a header ends, shortest first: where another source parts ways, and the whole."""
    shared = [len(mine), *(sum(takewhile(bool, map(eq, mine, other))) for other in others)]
    least = _least_users(len(shared), cache_bytes)
    return sorted(length for length in set(shared) - {0} if sum(each >= length for each in shared) >= least)


def _least_users(sources: int, cache_bytes: int) -> float:
    """In a large project a header must serve several sources, or all of them would not fit in half of the cache."""
    return sources * min(_BYTES_OF_A_USUAL_HEADER * 2 / max(cache_bytes, 1), 1)


def other_beginnings(tree: Path, source: str, origins: Origins) -> list[list[str]]:
    """Return the includes that begin each of the build's other sources, as they were when CMake last ran."""
    database = tree / "compile_commands.json"
    if not database.exists():
        return []
    time = database.stat().st_mtime_ns
    survey = documents.read_or_none(tree / _FILE_NAME, _Survey)
    if not survey or survey.database_time != time:
        survey = _Survey(time, {})
        for entry in msgspec.json.decode(database.read_text("utf-8", "replace"), type=list[_Entry]):
            # Whether a source uses modules is not known until it has been scanned.
            argv = [word for word in shlex.split(entry.command) if not word.startswith("@")]
            if (call := Compile.parse(argv)) and call.can_take_a_header:
                survey.beginnings[call.source] = [each.spelling for each in beginning_of(call, origins)]
        documents.write_json(tree / _FILE_NAME, survey)
    return [includes for path, includes in survey.beginnings.items() if path != source]
