"""The names in a precompiled header's text."""

import re
from collections.abc import Iterable

_NOT_IN_A_WORD = bytes(byte for byte in range(128) if not re.match(rb"[\w$]", bytes([byte])))
_WORDS_ONLY = bytes.maketrans(_NOT_IN_A_WORD, b" " * len(_NOT_IN_A_WORD))
_UNQUALIFIED_CALL = re.compile(rb"(?<![\w.])(?<!->)(?<!::)(\w++) *(?:\((?!\))|[<\n])")
_DECLARED_CLASS = re.compile(rb"(?:class|struct|union) (\w+) ?[;*&>,)]")
_NAMESPACE = re.compile(rb"namespace +([\w:]+)")


def collect(sources: Iterable[bytes], preprocessed: bytes) -> bytes:
    """Return a vocabulary. Only the sources have the names that `#if` tests, and only the output those of `##`."""
    code = b"\n".join({*preprocessed.splitlines(), b""})
    entries: set[bytes] = set()
    for text in (code, *sources):
        entries.update(text.translate(_WORDS_ONLY).split())
    entries.update(name + b"(" for name in set(_UNQUALIFIED_CALL.findall(code)))
    entries.update(name + b";" for name in _DECLARED_CLASS.findall(code))
    entries.update(name + b"{" for path in set(_NAMESPACE.findall(code)) for name in path.split(b"::"))
    return b"\n".join([b"", *entries, b""])


class Vocabulary:
    def __init__(self, *collected: bytes) -> None:
        self._text = b"".join(collected)

    def mentions(self, name: str) -> bool:
        return f"\n{name}\n".encode(errors="surrogateescape") in self._text

    def calls(self, name: str) -> bool:
        """Say whether a call may find a function of this name through the types of its arguments."""
        return self.mentions(f"{name}(")

    def declares_class(self, name: str) -> bool:
        return self.mentions(f"{name};")

    def has_namespace(self, name: str) -> bool:
        return self.mentions(f"{name}{{")
