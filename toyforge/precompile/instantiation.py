"""Whether a precompiled header may have its templates instantiated, which saves half of a compile.

A plain compile instantiates function templates at the end of the source. There, a library's template also finds what
the project has since added to the library's namespaces: an overload, a specialisation, or the body of a class. So a
source gets an instantiated header only if it surely adds none of these. A doubt costs time, and changes no result.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from toyforge.precompile.preprocessed import Vocabulary

_RAW_STRING_BEGINS = r'(?:u8|[uUL])?R"'
_PLAIN_TOKEN = r"""^#.*|"(?:\\.|[^"\\\n])*"|\d[\w.']*|'(?:\\.|[^'\\\n])*'|[\w$]+"""
_TOKEN = re.compile(rf'(?m){_RAW_STRING_BEGINS}(?P<end>[^ ()\\]*)\((?s:.*?)\)(?P=end)"|{_PLAIN_TOKEN}|::|->|\S')
_UP_TO_A_BRACE = re.compile(rf"(?m)(?:(?!{_RAW_STRING_BEGINS})(?:{_PLAIN_TOKEN}|[^{{}}]))*+")
_OPENS_NAMESPACE = re.compile(r'(?P<transparent>extern "C(\+\+)?"|inline namespace .*)|namespace(?P<names>( \w+| ::)*)')
_CLASS_KEYS = ("class", "struct", "union", "enum")
_NOT_A_NAME = ("__attribute__", "alignas", "decltype", "noexcept", "requires", "static_assert", "throw")
_ANONYMOUS = "(anonymous)"


@dataclass(frozen=True)
class _Declaration:
    namespaces: tuple[str, ...]
    head: list[str]
    """Its tokens, up to its body or its semicolon."""
    has_body: bool

    @cached_property
    def outer(self) -> list[tuple[int, str]]:
        """The outermost tokens with their places, up to a base class or a value."""
        return list(takewhile(lambda pair: pair[1] not in (":", "="), _outside_of_brackets(self.head)))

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


class OwnText:
    """The project's part of some preprocessed text. `functions` are those that the project has declared before it."""

    def __init__(self, text: bytes, functions: Iterable[str] = ()) -> None:
        self._text, self._earlier_functions = text, set(functions)

    def adds_nothing_to(self, library: Vocabulary) -> bool:
        return not any(map(_Additions(library, self._earlier_functions | self.functions).may_be_found, self._all))

    @cached_property
    def functions(self) -> set[str]:
        return {name for declaration in self._all for name, _ in declaration.functions}

    @cached_property
    def _all(self) -> list[_Declaration]:
        return list(_declarations(os.fsdecode(self._text)))


def _declarations(text: str) -> Iterator[_Declaration]:
    """Yield the declarations that stand directly in a namespace."""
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
            yield _Declaration(tuple(name for scope in scopes for name in scope), head, token == "{")
            position = _end_of_body(text, position) if token == "{" else position
        head = []


def _end_of_body(text: str, position: int) -> int:
    """Bodies are most of the text, and a loop over each of their tokens would take as long as a short compile."""
    depth = 1
    while depth and (skipped := _UP_TO_A_BRACE.match(text, position)) and (found := _TOKEN.match(text, skipped.end())):
        depth, position = depth + (found[0] == "{") - (found[0] == "}"), found.end()
    return position


class _Additions:
    def __init__(self, library: Vocabulary, functions: set[str]) -> None:
        self._library, self._functions = library, functions
        self._types: dict[tuple[str, str], str] = {}
        """The key, such as `enum`, of each type so far, by a qualifier and a name that the library lacks."""

    def may_be_found(self, declaration: _Declaration) -> bool:
        """Note what this declares, and say whether one of the library's templates could come to use it."""
        is_reachable = all(map(self._library.has_namespace, declaration.namespaces))
        head, outer, functions = declaration.head, declaration.outer, declaration.functions
        words = [token for _, token in outer]
        if "using" in words:
            return is_reachable and "namespace" not in words and ("operator" in words or words[-1] in self._functions)
        if head[:3] == ["template", "<", ">"]:
            return (
                is_reachable
                and self._uses_a_template_of_the_library(head)
                and not self._own_types(head[: outer[-1][0]])
            )
        if words[:1] == ["template"] and ">" in words[-2:] and "(" not in words:
            return is_reachable and self._uses_a_template_of_the_library(head)
        if not functions and declaration.has_body and (key := next(filter(_CLASS_KEYS.__contains__, words), None)):
            name = next(word for word in reversed(words) if word != "final")
            self._note_type(declaration.namespaces, name, key)
            return is_reachable and self._library.declares_class(name)
        return is_reachable and any(self._may_be_called(name, parameters) for name, parameters in functions)

    def _may_be_called(self, name: str, parameters: list[str]) -> bool:
        """A call finds a function through its arguments, and nothing of the library's converts to a project's enum."""
        if parameters[:2] == ["(", ")"] or not (name == "operator" or self._library.calls(name)):
            return False
        types = [token for _, token in _outside_of_brackets(parameters[1:])]
        return "=" in types or "enum" not in self._own_types(list(takewhile(")".__ne__, types)))

    def _uses_a_template_of_the_library(self, head: list[str]) -> bool:
        names = (name for name, following in pairwise(head[1:]) if following in ("<", "("))
        return any(map(self._library.mentions, names))

    def _note_type(self, namespaces: tuple[str, ...], name: str, key: str) -> None:
        if not self._library.mentions(name):
            self._types["", name] = key
        if namespaces and not self._library.has_namespace(namespaces[-1]):
            self._types[namespaces[-1], name] = key

    def _own_types(self, tokens: list[str]) -> list[str]:
        """Return the key of each of the project's types that these tokens surely name."""
        padded = ["", "", *tokens, ""]
        keys = (
            self._types.get(("", name)) or self._types.get((qualifier if colons == "::" else "", name))
            for qualifier, colons, name, following in zip(padded, padded[1:], padded[2:], padded[3:], strict=False)
            if following != "::"
        )
        return list(filter(None, keys))


def _outside_of_brackets(tokens: Iterable[str]) -> Iterator[tuple[int, str]]:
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
