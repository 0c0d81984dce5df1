"""The list of the files that a compile read, in the syntax of make."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_WORD = re.compile(r"(?:\\[ #]|\\(?!\n)|[^\s\\])+")
_ESCAPE = re.compile(r"\\(?=[ #])|\$(?=\$)")


def read(listing: str) -> list[str]:
    _, files = _rule(listing)
    return [_ESCAPE.sub("", word) for word in _WORD.findall(files) if not word.endswith(":")]


def replace_files(listing: str, files: Iterable[str]) -> None:
    target, _ = _rule(listing)
    escaped = (file.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#") for file in files)
    Path(listing).write_bytes(os.fsencode(f"{target}: {' '.join(escaped)}\n"))


def _rule(listing: str) -> tuple[str, str]:
    target, _, files = os.fsdecode(Path(listing).read_bytes()).partition(": ")
    return target, files
