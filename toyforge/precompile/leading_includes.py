"""The includes with which a source begins. A precompiled header stands for these, and for nothing else."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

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
_SYSTEM_OPTIONS = {"-isystem", "-idirafter"}
# A folder with other options may come after the compiler's own, or be a system folder for only some includes.
_OPTIONS_TO_FOLLOW = ({"-I"}, {"-iquote"}, {"-isystem"}, {"-I", "-isystem"})


@dataclass(frozen=True)
class LibraryInclude:
    spelling: str
    """With its quotes or brackets."""
    guards: frozenset[str]
    """The include guards of the project's headers that lead to it. They are all that the project has said so far."""


@dataclass(frozen=True)
class Place:
    """The end of an include, in the source or in a header that the source has begun to read."""

    spellings: tuple[str, ...] = ()
    """The includes of those files up to here, as a text without a folder must spell them."""
    unfinished: tuple[str, ...] = ()
    """Those files."""
    guards: frozenset[str] = frozenset()
    """Their include guards. These and the includes are all that they have said."""


@dataclass
class Beginning:
    library: list[LibraryInclude] = field(default_factory=list)
    """The library headers that come before any text of the project's, also through its own headers."""
    places: list[Place] = field(default_factory=list)
    """Those that come after such text, in their order."""
    preamble: Place = field(default_factory=Place)
    """The end of the last include at the top of the source."""


def beginning_of(call: Compile, origins: Origins, system_folders: Sequence[str]) -> Beginning:
    """`system_folders` are those that the compiler's configuration adds with -isystem."""
    reader = _Reader(call, origins, system_folders)
    reader.beginning.preamble = reader.read(call.source, Place(), is_system=False)
    return reader.beginning


class _Reader:
    def __init__(self, call: Compile, origins: Origins, system_folders: Iterable[str]) -> None:
        self.beginning = Beginning()
        self._origins = origins
        self._searched = [each for each in call.options if each[0] in FOLDER_OPTIONS]
        self._searched += [("-isystem", folder) for folder in system_folders]
        self._files: set[str] = set()
        self._guards: frozenset[str] = frozenset()
        self._given = {macro_name(value) for name, value in call.options if name in MACRO_OPTIONS}
        self._is_past_own_text = False

    def read(self, file: str, place: Place, is_system: bool) -> Place:
        """Go through the includes with which a file begins, and return the place after the last."""
        if (real := os.path.realpath(file)) in self._files or not os.path.isfile(file):
            return self._stop_at(place)
        self._files.add(real)
        place = replace(place, unfinished=(*place.unfinished, file))
        text, position, open_guards = read_bytes(file).removeprefix(_BYTE_ORDER_MARK), 0, 0
        while (found := _DIRECTIVE.match(text, position)) and not _JOINS_LINES.search(found[0]):
            position = found.end()
            open_guards += bool(found["guard"]) - bool(found["end"])
            guards = {found["guard"].decode()} if found["guard"] else set()
            if open_guards < 0 or guards & (self._guards | self._given):
                return self._stop_at(place)
            self._guards |= guards
            place = replace(place, guards=place.guards | guards)
            if found["include"]:
                if not (spelling := self._follow(found["include"].decode(), file, place, is_system)):
                    return self._stop_at(place)
                place = replace(place, spellings=(*place.spellings, spelling))
                self.beginning.places += [place] * self._is_past_own_text
        if open_guards or not _END_OF_FILE.match(text, position) or _JOINS_LINES.search(text, position):
            return self._stop_at(place)
        return place

    def _stop_at(self, place: Place) -> Place:
        self._is_past_own_text = True
        return place

    def _follow(self, spelling: str, includer: str, place: Place, is_system: bool) -> str | None:
        """Return how a text without a folder includes the same, or None if that would not mean the same."""
        name, is_quoted = spelling[1:-1], spelling.startswith('"')
        if _HAS_NO_GUARD.fullmatch(name):
            return None
        # What a system header includes is one too, wherever it lies, and clang warns about neither.
        if is_quoted and os.path.isfile(beside := os.path.join(os.path.dirname(includer), name)):
            if is_system:
                return None
            self.read(beside, place, is_system=False)
            return f'"{beside}"'
        found = self._folders_with(name, is_quoted)
        if is_system and not all(options & _SYSTEM_OPTIONS for options in found.values()):
            return None
        # For a text without a folder, clang looks in the current one first.
        if is_quoted and os.path.lexists(name):
            return None
        if all(self._origins.of_folder(folder) != Origin.OWN for folder in found):
            self.beginning.library += [LibraryInclude(spelling, self._guards)] * (not self._is_past_own_text)
            return spelling
        (folder, options), *others = found.items()
        if others or options not in _OPTIONS_TO_FOLLOW:
            # Only the compiler knows which file this is.
            self._stop_at(place)
        else:
            self.read(os.path.join(folder, name), place, is_system="-isystem" in options)
        return spelling

    def _folders_with(self, name: str, is_quoted: bool) -> dict[str, set[str]]:
        """Return each folder that has such a file, with the options that name that folder."""
        found: dict[str, set[str]] = defaultdict(set)
        spelled: dict[str, str] = {}
        for option, folder in self._searched:
            if (is_quoted or option != "-iquote") and os.path.isfile(os.path.join(folder, name)):
                found[spelled.setdefault(os.path.realpath(folder), folder)].add(option)
        return found
