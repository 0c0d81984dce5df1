"""Finds the library headers of one source that may be read ahead of all else without a change of meaning."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from toyforge.project.precompile.includes import INCLUDE_LINE, File, Macro, Origins, read_bytes

_COMMENT_OR_LITERAL = re.compile(rb"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S)
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#(?:\\\r?\n|.)*")
_WORD = re.compile(rb"\w+")
_CALL = re.compile(rb"(?:[-=(,{;}!|?+/<]|(?<!:):|\breturn\b)\s*(?:\w*::)*(\w+)\s*(?:<[^;(){}]*>\s*)?\(")
# LLVM does not indent what is in a namespace. The C++ library does a little, and starts a line with a function's name.
_STANDARD_FUNCTION = re.compile(rb"\n(?:[A-Za-z\[][^(\n={;]*?[ *&]| {0,4})(\w+) ?\(")
_LLVM_FUNCTION = re.compile(rb"\n(?:[A-Za-z\[][^(\n={;]*?[ *&])?(\w+)\(")
_KEYWORD_OR_MACRO = re.compile(rb"if|for|while|switch|return|sizeof|decltype|noexcept|(static_)?assert|[A-Z0-9_]+")
_RENUMBERS_LINES = re.compile(rb"(?m)^[ \t]*#[ \t]*(line\b|\d)")
_ACTS_ON_LATER_HEADERS = re.compile(
    rb"\busing\s+namespace\b|\b_Pragma\b|#[ \t]*pragma[ \t]+(?!once\b|(GCC|clang)[ \t]+diagnostic\b)"
)


@dataclass
class Group:
    """Library headers that follow one another with no declaration of the project's between them."""

    code_before: str
    """A hash of all that the compiler reads before them, or nothing if that has no declarations."""
    overtakes: frozenset[str]
    """The files that those declarations are in."""
    headers: list[File] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    """All that is first read through these headers."""


class Preamble:
    def __init__(self, source: File, origins: Origins) -> None:
        self._origins = origins
        steps = list(self._steps(source))
        headers = [step for step in steps if isinstance(step, File)]
        self._texts = {file.path: read_bytes(file.path) for header in headers for file in header.files()}
        self._mentioning: dict[bytes, set[str]] = {}
        self.groups = [Group("", frozenset())]
        """The first has nothing before it, and may be empty."""
        self._fill_groups(steps)

    def files(self, groups: int | None = None) -> set[str]:
        """Return the files of the first so many groups."""
        return set().union(*(group.files for group in self.groups[:groups]))

    def weight(self, files: Iterable[str]) -> int:
        return sum(len(self._texts[path]) for path in files)

    def mentioning(self, name: bytes) -> set[str]:
        """Return the library headers that have this word. A macro that none has cannot matter to them."""
        if name not in self._mentioning:
            whole_word = re.compile(re.escape(name) + rb"\b(?<!\w" + re.escape(name) + rb")")
            self._mentioning[name] = {path for path, text in self._texts.items() if whole_word.search(text)}
        return self._mentioning[name]

    def _free_functions(self, files: Iterable[str]) -> Iterator[bytes]:
        """Yield the names that these headers might add an overload to."""
        for path in files:
            pattern = _LLVM_FUNCTION if self._origins.is_llvm(path) else _STANDARD_FUNCTION
            yield from pattern.findall(self._texts[path])

    def _steps(self, file: File) -> Iterator["File | Macro | _Lines"]:
        """Yield the library headers, and the text and the macros of all other files, in the order of reading."""
        start = 1
        for event in file.contents:
            if isinstance(event, Macro):
                yield event
                continue
            yield _Lines(file.path, start, event.resumes_at)
            start = event.resumes_at
            yield from [event] if self._origins.is_library_header(event) else self._steps(event)
        yield _Lines(file.path, start, None)

    def _fill_groups(self, steps: list["File | Macro | _Lines"]) -> None:
        text, macros, seen = _TextSoFar(), _Macros(), set[str]()
        for step in steps:
            if isinstance(step, _Lines):
                text.add(step)
                continue
            if isinstance(step, Macro):
                macros.set_by_project(step)
                continue
            files = {file.path for file in step.files()}
            is_affected = any(map(self.mentioning, macros.changed_by_project())) or any(
                map(self._origins.is_own, files)
            )
            text.catch_up()
            if is_affected or text.acts_on_later_headers or not text.words.isdisjoint(macros.set_by_library(step)):
                return
            if text.calls and not text.calls.isdisjoint(self._free_functions(files - seen)):
                return
            if step.path not in seen:
                if text.take_new_code():
                    self.groups.append(Group(text.digest.hexdigest(), frozenset(text.files_with_code)))
                self.groups[-1].headers.append(step)
            self.groups[-1].files |= files - seen
            seen |= files
            text.digest.update(step.path.encode(errors="surrogateescape") + b"\n")


@dataclass(frozen=True)
class _Lines:
    path: str
    start: int
    stop: int | None


class _TextSoFar:
    """The project's text up to a library header. What follows the last of those is never looked at."""

    def __init__(self) -> None:
        self.words: set[bytes] = set()
        self.calls: set[bytes] = set()
        """The functions that it calls, other than through an object."""
        self.files_with_code: set[str] = set()
        self.digest = hashlib.sha256()
        self.acts_on_later_headers = False
        self._has_new_code = False
        self._pending: list[_Lines] = []
        self._lines: dict[str, list[bytes]] = {}

    def add(self, lines: _Lines) -> None:
        self._pending.append(lines)

    def catch_up(self) -> None:
        for each in self._pending:
            lines = self._lines_of(each.path)[each.start - 1 : each.stop and each.stop - 1]
            text = INCLUDE_LINE.sub(b"", b"\n".join(lines)).strip()
            self.words.update(_WORD.findall(text))
            self.calls.update(name for name in _CALL.findall(text) if not _KEYWORD_OR_MACRO.fullmatch(name))
            self.digest.update(text and text + b"\n")
            self.acts_on_later_headers |= bool(_ACTS_ON_LATER_HEADERS.search(text))
            if _DIRECTIVE.sub(b"", text).strip():
                self.files_with_code.add(each.path)
                self._has_new_code = True
        self._pending.clear()

    def take_new_code(self) -> bool:
        had, self._has_new_code = self._has_new_code, False
        return had

    def _lines_of(self, path: str) -> list[bytes]:
        if path not in self._lines:
            text = _COMMENT_OR_LITERAL.sub(_blank_comment, read_bytes(path).removeprefix(b"\xef\xbb\xbf"))
            self.acts_on_later_headers |= bool(_RENUMBERS_LINES.search(text))
            self._lines[path] = text.splitlines()
        return self._lines[path]


class _Macros:
    def __init__(self) -> None:
        self._library: dict[bytes, bytes | None] = {}
        self._project: dict[bytes, bytes | None] = {}

    def set_by_project(self, macro: Macro) -> None:
        if macro.definition is None and self._project.get(macro.name) is not None and macro.name not in self._library:
            del self._project[macro.name]
        else:
            self._project[macro.name] = macro.definition

    def changed_by_project(self) -> list[bytes]:
        return list(self._project)

    def set_by_library(self, header: File) -> list[bytes]:
        """Return the macros that are different after this header."""
        after = {event.name: event.definition for event in header.walk() if isinstance(event, Macro)}
        changed = [name for name, definition in after.items() if definition != self._library.get(name)]
        self._library |= {name: after[name] for name in changed}
        return changed


def _blank_comment(found: re.Match[bytes]) -> bytes:
    return b" " + b"\n" * found[0].count(b"\n") if found[0].startswith(b"/") else found[0]
