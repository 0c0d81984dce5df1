"""Reads the output of the preprocessor: which file each part comes from, and which names it has."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

_LINE_MARKER = re.compile(rb'\n# \d+ "(.*)"([ \d]*)(?=\n)')
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")
_NOT_IN_A_WORD = bytes(byte for byte in range(128) if not re.match(rb"[\w$]", bytes([byte])))
_WORDS_ONLY = bytes.maketrans(_NOT_IN_A_WORD, b" " * len(_NOT_IN_A_WORD))
_UNQUALIFIED_CALL = re.compile(rb"(?<![\w.])(?<!->)(?<!::)(\w++) *(?:\((?!\))|[<\n])")
_DECLARED_CLASS = re.compile(rb"(?:class|struct|union) (\w+) ?[;*&>,)]")
_NAMESPACE = re.compile(rb"namespace +([\w:]+)")
_OWN = "own:"


class Part(NamedTuple):
    file: str
    """Or a name in angle brackets, for text that is from no file."""
    text: bytes
    is_system: bool = False
    """Whether clang keeps its warnings about it to itself."""


def parts_of(output: bytes) -> list[Part]:
    _, *pieces = _LINE_MARKER.split(b"\n" + output)
    files = {name: os.fsdecode(_ESCAPE.sub(_unescaped, name)) for name in set(pieces[::3])}
    marked = zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    return [Part(files[name], text, b"3" in flags) for name, flags, text in marked]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1][1:] else escape[1]


def collect_vocabulary(sources: Iterable[bytes], library: bytes, own: bytes = b"", own_templates: bytes = b"") -> bytes:
    """Return a vocabulary's text. The names that `#if` tests are in the sources, and those of `##` in the output.

    `library` and `own` are the two kinds of output. Of the project's calls, only those in a template can look ahead.
    """
    library, own = (b"\n".join({*text.splitlines(), b""}) for text in (library, own))
    entries = {word for text in (library, own, *sources) for word in _words_in(text)}
    entries.update(name + b"(" for name in set(_UNQUALIFIED_CALL.findall(library + own_templates)))
    entries.update(_OWN.encode() + word for word in _words_in(own))
    for mark, text in ((b"", library), (_OWN.encode(), own)):
        entries.update(mark + name + b";" for name in _DECLARED_CLASS.findall(text))
        entries.update(mark + name + b"{" for path in set(_NAMESPACE.findall(text)) for name in path.split(b"::"))
    return b"\n".join([b"", *entries, b""])


def _words_in(text: bytes) -> set[bytes]:
    return set(text.translate(_WORDS_ONLY).split())


class Vocabulary:
    """The names in the text of some precompiled headers."""

    def __init__(self, *collected: bytes) -> None:
        self._text = b"".join(collected)
        self._answers: dict[str, bool] = {}

    def mentions(self, name: str) -> bool:
        if name not in self._answers:
            self._answers[name] = f"\n{name}\n".encode(errors="surrogateescape") in self._text
        return self._answers[name]

    def calls(self, name: str) -> bool:
        """Say whether a call may find a function of this name through the types of its arguments."""
        return self.mentions(f"{name}(")

    def mentions_in_own_text(self, name: str) -> bool:
        return self.mentions(f"{_OWN}{name}")

    def declares_class(self, namespaces: Iterable[str], name: str) -> bool:
        """Say whether a class of this name may have been declared in these namespaces."""
        is_librarys = all(map(self.is_namespace_of_a_library, namespaces)) and self.mentions(f"{name};")
        return is_librarys or self.mentions_in_own_text(f"{name};")

    def has_namespace(self, name: str) -> bool:
        return self.is_namespace_of_a_library(name) or self.mentions_in_own_text(f"{name}{{")

    def is_namespace_of_a_library(self, name: str) -> bool:
        return self.mentions(f"{name}{{")
