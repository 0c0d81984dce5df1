"""Splits preprocessed C++ into declarations. It knows brackets and literals, and no types."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

CLASS_KEYS = ("class", "struct", "union", "enum")

_RAW_STRING_BEGINS = r'(?:u8|[uUL])?R"'
_PLAIN_TOKEN = r"""^#.*|"(?:\\.|[^"\\\n])*"|\d[\w.']*|'(?:\\.|[^'\\\n])*'|[\w$]+"""
_TOKEN = re.compile(rf'(?m){_RAW_STRING_BEGINS}(?P<end>[^ ()\\]*)\((?s:.*?)\)(?P=end)"|{_PLAIN_TOKEN}|::|->|\S')
_UP_TO_A_BRACE = re.compile(rf"(?m)(?:(?!{_RAW_STRING_BEGINS})(?:{_PLAIN_TOKEN}|[^{{}}]))*+")
_OPENS_NAMESPACE = re.compile(r'(?P<transparent>extern "C(\+\+)?"|inline namespace .*)|namespace(?P<names>( \w+| ::)*)')
_NOT_A_NAME = ("__attribute__", "alignas", "decltype", "noexcept", "requires", "static_assert", "throw")
_ANONYMOUS = "(anonymous)"


@dataclass(frozen=True)
class Declaration:
    namespaces: tuple[str, ...]
    head: list[str]
    """Its tokens, up to its body or its semicolon."""
    body: str
    """With its braces, or empty."""

    @cached_property
    def outer(self) -> list[tuple[int, str]]:
        """The outermost tokens with their places, up to a base class or a value."""
        return list(takewhile(lambda pair: pair[1] not in (":", "="), outside_of_brackets(self.head)))

    @cached_property
    def functions(self) -> list[tuple[str, list[str]]]:
        """The name of each function that this may newly declare, and the tokens from its parameters on."""
        head, found = self.head, []
        for (place, name), (after, following) in pairwise([*self.outer, (len(head), "")]):
            if name == "operator" and head[place - 1] != "::":
                found.append((name, head[head.index("(", place) :] if "(" in head[place:] else []))
            elif name == "(" and head[place + 2 : place + 4] == [")", "("]:
                found.append((head[place + 1], head[place + 3 :]))
            elif following == "(" and name.isidentifier() and name not in _NOT_A_NAME and head[place - 1] != "::":
                found.append((name, head[after:]))
        return found


def tokens_of(text: str) -> list[str]:
    return [found[0] for found in _TOKEN.finditer(text) if not found[0].startswith("#")]


def declarations_in(text: str) -> Iterator[Declaration]:
    """Yield the declarations that stand directly in the text, or in one of its namespaces."""
    scopes: list[list[str]] = []
    head: list[str] = []
    parentheses = position = 0
    while found := _TOKEN.search(text, position):
        token, position = found[0], found.end()
        if token.startswith("#"):
            continue
        if parentheses or token not in ("{", "}", ";"):
            parentheses += (token == "(") - (token == ")")
            head.append(token)
            continue
        if token == "}":
            del scopes[-1:]
        elif token == "{" and (opened := _OPENS_NAMESPACE.fullmatch(" ".join(head))):
            scopes.append([] if opened["transparent"] else re.findall(r"\w+", opened["names"]) or [_ANONYMOUS])
        else:
            position = _end_of_body(text, position) if token == "{" else position
            body = text[found.start() : position] if token == "{" else ""
            yield Declaration(tuple(name for scope in scopes for name in scope), head, body)
        head = []


def _end_of_body(text: str, position: int) -> int:
    """Bodies are most of the text, and a loop over each of their tokens would take as long as a short compile."""
    depth = 1
    while depth and (skipped := _UP_TO_A_BRACE.match(text, position)) and (found := _TOKEN.match(text, skipped.end())):
        depth, position = depth + (found[0] == "{") - (found[0] == "}"), found.end()
    return position


def outside_of_brackets(tokens: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the outermost tokens with their places. Of a pair of brackets, these are the two brackets."""
    closers: list[str] = []
    is_operator = False
    for place, token in enumerate(tokens):
        if closers[-1:] == [token]:
            closers.pop()
        if not closers and not (is_operator and token != "("):
            yield place, token
        is_operator = token == "operator" or (is_operator and token != "(")
        # Within parentheses, `<` may compare.
        if token in ("(", "[") or (token == "<" and not is_operator and ")" not in closers):
            closers.append({"(": ")", "[": "]", "<": ">"}[token])
