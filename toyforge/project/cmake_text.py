"""Reads the commands of a CMake file without running it, for what must be known before there is an LLVM."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<comment>\#\[(=*)\[.*?\]\2\] | \#[^\n]*)
      | \[(=*)\[(?P<bracketed>.*?)\]\3\]
      | "(?P<quoted>(?:[^"\\]|\\.)*)"
      | (?P<parenthesis>[()])
      | (?P<bare>(?:[^\s()\#"\\]|\\.)+)""",
    re.VERBOSE | re.DOTALL,
)


class Call(NamedTuple):
    name: str
    """In lower case."""
    arguments: tuple[str, ...]
    """Without their quotes, and with variables as they are written."""


def calls_in(text: str) -> Iterator[Call]:
    """Yield every command, whichever branch or function it is in."""
    name, depth, arguments = "", 0, list[str]()
    for token in _TOKEN.finditer(text):
        if token["parenthesis"] == "(":
            depth += 1
        elif token["parenthesis"]:
            if depth == 1:
                yield Call(name.lower(), tuple(arguments))
                arguments = []
            depth = max(depth - 1, 0)
        elif not token["comment"]:
            word = token["bare"] or token["quoted"] or token["bracketed"] or ""
            if depth:
                arguments.append(word)
            else:
                name = word
