"""The output of the preprocessor, by the file that each part comes from."""

import os
import re
from typing import NamedTuple

_LINE_MARKER = re.compile(rb'\n# \d+ "(.*)"[ \d]*(?=\n)')
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")


class Part(NamedTuple):
    file: str
    """Or a name in angle brackets, for text that is from no file."""
    text: bytes


def parts_of(output: bytes) -> list[Part]:
    _, *pieces = _LINE_MARKER.split(b"\n" + output)
    files = {name: os.fsdecode(_ESCAPE.sub(_unescaped, name)) for name in set(pieces[::2])}
    return [Part(files[name], text) for name, text in zip(pieces[::2], pieces[1::2], strict=True)]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1][1:] else escape[1]
