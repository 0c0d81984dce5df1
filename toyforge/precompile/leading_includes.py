"""The includes with which a source begins. A precompiled header stands for these, and for nothing else."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from toyforge.precompile.compiler import FOLDER_OPTIONS, MACRO_OPTIONS, Compile, macro_name, read_bytes
from toyforge.precompile.origins import Origin, Origins

_NOTHING = rb"(?:\s|//[^\r\n]*+|/\*(?s:.*?)\*/)*+"
_END_OF_LINE = rb"[ \t]*(?:/\*[^\r\n*]*\*/[ \t]*)?(?://[^\r\n]*)?(?:[\r\n]|\Z)"
_HASH = _NOTHING + rb"#[ \t]*"
_DIRECTIVE = re.compile(
    _HASH + rb"(?:include[ \t]*(?P<include>\"[\w./+-]+\"|<[\w./+-]+>)"
    rb"|ifndef[ \t]+(?P<guard>\w+)" + _END_OF_LINE + _HASH + rb"define[ \t]+(?P=guard)(?:[ \t]+1)?"
    rb"|pragma[ \t]+once|(?P<end>endif))" + _END_OF_LINE
)
_END_OF_FILE = re.compile(_NOTHING + rb"\Z")
_JOINS_LINES = re.compile(rb"(\\|\?\?/)[ \t\f\v]*[\r\n]")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# These are written to be read again each time, so they must stay where they are.
_HAS_NO_GUARD = re.compile(r"(.*\.(inc|def)|cassert|assert\.h)")


@dataclass(frozen=True)
class Include:
    spelling: str
    """With its quotes or brackets."""
    guards: frozenset[str]
    """The include guards of the project's headers that lead to it. They are all that the project has said so far."""


def beginning_of(call: Compile, origins: Origins) -> list[Include]:
    """Return the library headers that come before any text of the project's, also through its own headers."""
    steps = _Reader(call, origins).read(call.source)
    return [step for step in takewhile(bool, steps) if step]


def preamble_of(source: str) -> list[str]:
    """Return the lines at the top of the source that include a header, as a text without a folder must spell them."""
    text, position, lines = read_bytes(source).removeprefix(_BYTE_ORDER_MARK), 0, []
    while (found := _DIRECTIVE.match(text, position)) and found["include"] and not _JOINS_LINES.search(found[0]):
        spelling, position = found["include"].decode(), found.end()
        beside = os.path.join(os.path.dirname(source), spelling[1:-1])
        if _HAS_NO_GUARD.fullmatch(spelling[1:-1]):
            break
        if spelling.startswith('"') and os.path.isfile(beside):
            spelling = f'"{beside}"'
        # For such a text, clang looks in the current folder first.
        elif spelling.startswith('"') and os.path.lexists(spelling[1:-1]):
            break
        lines.append(f"#include {spelling}\n")
    return lines


class _Reader:
    def __init__(self, call: Compile, origins: Origins) -> None:
        self._call, self._origins = call, origins
        self._files: set[str] = set()
        self._guards: frozenset[str] = frozenset()
        self._given = {macro_name(value) for name, value in call.options if name in MACRO_OPTIONS}

    def read(self, file: str) -> Iterator[Include | None]:
        """Yield None where the beginning ends."""
        if (real := os.path.realpath(file)) in self._files or not os.path.isfile(file):
            yield None
        self._files.add(real)
        text, position, open_guards = read_bytes(file).removeprefix(_BYTE_ORDER_MARK), 0, 0
        while (found := _DIRECTIVE.match(text, position)) and not _JOINS_LINES.search(found[0]):
            position = found.end()
            open_guards += bool(found["guard"]) - bool(found["end"])
            guard = (found["guard"] or b"").decode()
            if open_guards < 0 or guard in self._guards | self._given:
                yield None
            self._guards |= {guard} - {""}
            if found["include"]:
                yield from self._follow(found["include"].decode(), file)
        if open_guards or not _END_OF_FILE.match(text, position) or _JOINS_LINES.search(text, position):
            yield None

    def _follow(self, spelling: str, includer: str) -> Iterator[Include | None]:
        name, is_quoted = spelling[1:-1], spelling.startswith('"')
        beside = os.path.join(os.path.dirname(includer), name)
        searched = (each for each in self._call.options if each[0] in FOLDER_OPTIONS)
        found = {
            (option, os.path.normpath(folder)): path
            for option, folder in searched
            if (is_quoted or option != "-iquote") and os.path.isfile(path := os.path.join(folder, name))
        }
        if is_quoted and os.path.isfile(beside):
            yield from self.read(beside)
        elif all(self._origins.of_folder(folder) != Origin.OWN for _, folder in found):
            yield None if _HAS_NO_GUARD.fullmatch(name) else Include(spelling, self._guards)
        # Where the order of the folders would decide, or the compiler's own may come first, the compiler must say.
        elif len(found) > 1 or any(option not in ("-I", "-iquote") for option, _ in found):
            yield None
        else:
            yield from self.read(*found.values())
