"""FileCheck's patterns, matched with Python's regular expressions. A numeric expression stands for any number."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from toyforge.check_lines.directives import Directive, Options, Unmendable

Bindings = Mapping[str, str]

BETWEEN_WORDS = r"(?:(?<![\w%])|(?!\w)){}(?:(?<!\w)|(?!\w))"
"""For `edges`: a match neither starts nor ends inside a word."""

_BRACKETS = r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]"
_BLOCK = rf"\{{\{{.*?\}}\}}(?!\}})|\[\[(?!\[)(?:\\.|{_BRACKETS}|[^\]\[\\])*\]\]"
_ATOM = re.compile(rf"[%^#]?(?:{_BLOCK})|[%^#@]?\w+|\s+|.")
_PIECE = re.compile(rf"({_BLOCK})")
_USE = re.compile(r"\[\[(\$?\w+)\]\]")
_OF_A_REGEX = re.compile(rf"\\(.)|({_BRACKETS})|([*+?])\?|(\()")
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class Match(NamedTuple):
    start: int
    end: int
    defined: Bindings


class Output:
    """What a tool has printed, as FileCheck sees it."""

    def __init__(self, text: str, options: Options) -> None:
        self.options, self.text = options, options.canonical(text.replace("\r\n", "\n"))

    def find(
        self, pattern: str, is_literal: bool, bindings: Bindings, start: int, end: int, edges: str = "{}"
    ) -> Match | None:
        """`edges` puts a regular expression around the pattern's own."""
        switches, pattern = self.options.switches, self.options.canonical(pattern)
        used = tuple((name, bindings.get(name)) for name in used_by(pattern))
        edges = "^ *{} *$" if "match-full-lines" in switches and edges == "{}" else edges
        regex, names = _compiled(pattern, is_literal, used, edges, "ignore-case" in switches)
        found = regex.search(self.text, start, end)
        return found and Match(found.start(), found.end(), dict(zip(names, found.groups(), strict=True)))

    def has_the_like_of(self, directive: Directive, start: int, end: int) -> bool:
        """Say whether it could match there, whatever its variables hold."""
        pattern = directive.pattern if directive.is_literal else _USE.sub("{{.*}}", directive.pattern)
        return bool(self.find(pattern, directive.is_literal, {}, start, end))

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end


def atoms_of(pattern: str) -> list[str]:
    """Split it where an edit may begin or end."""
    return _ATOM.findall(pattern)


def is_block(atom: str) -> bool:
    return bool(_PIECE.search(atom))


def literal_words(pattern: str) -> frozenset[str]:
    return frozenset(re.findall(r"[A-Za-z0-9]+", re.sub(r"%\w*", " ", _PIECE.sub("", pattern))))


def definitions_in(pattern: str) -> list[tuple[str, bool]]:
    """Return each variable that it defines, and whether a sign such as `%` stands before its block."""
    return [(name, bool(sign)) for sign, name in re.findall(r"([%^#]?)\[\[(\$?\w+):", pattern)]


@functools.cache
def used_by(pattern: str) -> tuple[str, ...]:
    return tuple(_USE.findall(pattern))


@functools.lru_cache(maxsize=100_000)
def _compiled(
    pattern: str, is_literal: bool, used: tuple[tuple[str, str | None], ...], edges: str, ignores_case: bool
) -> tuple[re.Pattern[str], list[str]]:
    regex, values = "", dict(used)
    names: list[str] = []
    for index, piece in enumerate([pattern] if is_literal else _PIECE.split(pattern)):
        name, is_definition, own = piece[2:-2].partition(":")
        if index % 2 == 0:
            regex += re.escape(piece)
        elif piece.startswith("{{"):
            regex += f"(?:{_from_posix(piece[2:-2])})"
        elif name.startswith(("#", "@")):
            regex += "-?[0-9a-fA-Fx]+"
        elif is_definition:
            regex += f"(?P<g{len(names)}>{_from_posix(own)})"
            names.append(name)
        elif name in names:
            regex += f"(?P=g{names.index(name)})"
        else:
            regex += "(?!)" if (value := values.get(name)) is None else re.escape(value)
    try:
        return re.compile(edges.replace("{}", regex), re.MULTILINE | re.IGNORECASE * ignores_case), names
    except re.error as error:
        raise Unmendable(f"the pattern `{pattern}` cannot be read: {error}") from None


def _from_posix(regex: str) -> str:
    """There, a backslash only quotes, nothing is lazy, and no `[^...]` takes a line's end."""

    def translated(found: re.Match[str]) -> str:
        quoted, brackets, repeat, _ = found.groups()
        if brackets:
            is_negated = brackets.startswith("[^")
            members = re.findall(r"\[:(\w+):\]|(.)", brackets[1 + is_negated : -1])
            inside = "".join(_CLASSES.get(name) or (each if each == "-" else re.escape(each)) for name, each in members)
            return f"[^\\n{inside}]" if is_negated and inside[:1] != "-" else f"[{'^' * is_negated}{inside}]"
        return re.escape(quoted) if quoted else "*" if repeat else "(?:"

    return _OF_A_REGEX.sub(translated, regex)
