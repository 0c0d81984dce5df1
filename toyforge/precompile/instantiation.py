"""Whether a precompiled header may have its templates instantiated, which saves half of a compile.

A plain compile instantiates function templates at the end of the source. There, a library's template also finds what
the project has since added to the library's namespaces: an overload, a specialisation, or the body of a class. So a
source gets an instantiated header only if it surely adds none of these. A doubt costs time, and changes no result.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise, takewhile

from toyforge.precompile.declarations import CLASS_KEYS, Declaration, declarations_in, outside_of_brackets
from toyforge.precompile.preprocessed import Vocabulary


class OwnText:
    """The project's part of some preprocessed text. `functions` are those that the project has declared before it."""

    def __init__(self, text: bytes, functions: Iterable[str] = ()) -> None:
        self._text, self._earlier_functions = text, set(functions)

    def adds_nothing_to(self, library: Vocabulary) -> bool:
        return not any(
            map(_Additions(library, self._earlier_functions | self.functions).may_be_found, self.declarations)
        )

    @cached_property
    def functions(self) -> set[str]:
        return {name for declaration in self.declarations for name, _ in declaration.functions}

    @property
    def templates(self) -> bytes:
        """The declarations that are a template or may hold one, such as a generic lambda."""
        kept, goes_on = [], False
        for each in self.declarations:
            text = f"{' '.join(each.head)} {each.body}\n"
            if goes_on or "template" in text or "auto" in text:
                kept.append(text)
                # The braces may have been those of an initialiser.
                goes_on = bool(each.body)
        return os.fsencode("".join(kept))

    @cached_property
    def declarations(self) -> list[Declaration]:
        return list(declarations_in(os.fsdecode(self._text)))


class _Additions:
    def __init__(self, library: Vocabulary, functions: set[str]) -> None:
        self._library, self._functions = library, functions
        self._types: dict[tuple[str, str], str] = {}
        """The key, such as `enum`, of each type so far, by a qualifier and a name that the library lacks."""

    def may_be_found(self, declaration: Declaration) -> bool:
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
        if not functions and declaration.body and (key := next(filter(CLASS_KEYS.__contains__, words), None)):
            name = next(word for word in reversed(words) if word != "final")
            self._note_type(declaration.namespaces, name, key)
            return is_reachable and self._library.declares_class(declaration.namespaces, name)
        return is_reachable and any(self._may_be_called(name, parameters) for name, parameters in functions)

    def _may_be_called(self, name: str, parameters: list[str]) -> bool:
        """A call finds a function through its arguments, and nothing of the library's converts to a project's enum."""
        if parameters[:2] == ["(", ")"] or not (name == "operator" or self._library.calls(name)):
            return False
        types = [token for _, token in outside_of_brackets(parameters[1:])]
        return "=" in types or "enum" not in self._own_types(list(takewhile(")".__ne__, types)))

    def _uses_a_template_of_the_library(self, head: list[str]) -> bool:
        names = (name for name, following in pairwise(head[1:]) if following in ("<", "("))
        return any(map(self._library.mentions, names))

    def _note_type(self, namespaces: tuple[str, ...], name: str, key: str) -> None:
        if not self._library.mentions(name):
            self._types["", name] = key
        if not namespaces or self._library.is_namespace_of_a_library(namespaces[-1]):
            return
        if not (self._library.has_namespace(namespaces[-1]) and self._library.mentions_in_own_text(name)):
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
