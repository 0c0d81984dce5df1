"""Whether a plain compile might warn about an unused private field in one of the project's headers.

Clang gives that warning at the end of a source that defines all of the class's functions, and forgets the fields of a
precompiled header. So a source gets no layer with a field in doubt. A doubt costs time, and changes no result.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from toyforge.precompile.declarations import CLASS_KEYS, Declaration, declarations_in, outside_of_brackets, tokens_of

_MAY_HAVE_PRIVATE_MEMBERS = re.compile(r"\bprivate\s*:|\bclass\b[^;>()]*\{")
_ACCESS = ("public", "protected", "private")
_BEGINS_NO_FIELD = {"using", "typedef", "friend", "template", "static_assert", "operator", *CLASS_KEYS}
# After one of these, a name is no declaration and no member of something else.
_BEFORE_A_USE = {"return", "{", ";", "=", "!", "+", "-", "/", "?", "|"}
_UNKNOWN = "?"


class Field(NamedTuple):
    """A private field of which no use has been seen."""

    owner: tuple[str, ...]
    """The full name of its class."""
    name: str
    awaited: str
    """A function of the class that has no definition yet. Empty if the class may be complete."""


def after(fields: Iterable[Field], declarations: Sequence[Declaration]) -> list[Field]:
    """Return what is left of these fields, once the declarations have used some and completed the class of others."""
    left = list(fields)
    for declaration in declarations if left else ():
        names = {name for colons, name in pairwise(declaration.head) if colons == "::"}
        left = [each._replace(awaited="") if each.awaited in names else each for each in left]
        words = [word for _, word in declaration.outer]
        member_of = _full_name(declaration, words[: words.index("(")])[:-1] if "(" in words else ()
        left = [each for each in left if not (member_of == each.owner and _uses(declaration, each.name))]
    return left


def are_in_doubt(fields: Iterable[Field]) -> bool:
    return any(not each.awaited for each in fields)


def declared_by(declarations: Iterable[Declaration]) -> Iterator[Field]:
    for each in declarations:
        words = [word for _, word in each.outer if word != "final"]
        is_template = each.head[:2] == ["template", "<"] and each.head[2:3] != [">"]
        if is_template or not each.body or "enum" in words:
            continue
        if each.functions or not (key := next(filter(CLASS_KEYS.__contains__, words), None)):
            # A class inside a function is rare, and not worth reading.
            yield from [Field((_UNKNOWN,), _UNKNOWN, "")] * bool(_MAY_HAVE_PRIVATE_MEMBERS.search(each.body))
        else:
            yield from _fields_of(_full_name(each, words), each.body, is_private=key == "class")


def _full_name(declaration: Declaration, words: Sequence[str]) -> tuple[str, ...]:
    """Return the name with which the words end. One that leans on `using namespace` comes out as no class's."""
    start = len(words) - 1
    while start >= 2 and words[start - 1] == "::":
        start -= 2
    return (*declaration.namespaces, *words[start::2])


def _fields_of(owner: tuple[str, ...], body: str, is_private: bool) -> Iterator[Field]:
    members, names = [], []
    for each in declarations_in(body[1:-1]):
        head = each.head
        while head[1:2] == [":"] and head[0] in _ACCESS:
            is_private, head = head[0] == "private", head[2:]
        members.append(member := Declaration(owner, head, each.body))
        names += _field_names(member) if is_private else []
    yield from declared_by(members)
    functions = [each for each in members if _is_function(each) and "friend" not in each.head]
    undefined = (name for each in functions if not each.body and "=" not in each.head for name, _ in each.functions)
    awaited = next((name for name in undefined if name not in (owner[-1], "operator")), "")
    yield from (Field(owner, name, awaited) for name in names if not any(_uses(each, name) for each in functions))


def _is_function(member: Declaration) -> bool:
    """The rest of a constructor's initialisers begins with a comma, and a pointer to a function has `(*`."""
    is_pointer = any(parameters[1:2] in (["*"], ["&"]) for _, parameters in member.functions)
    return bool(member.functions) and member.head[0] != "," and not is_pointer and "typedef" not in member.head


def _field_names(member: Declaration) -> list[str]:
    words = [word for _, word in outside_of_brackets(member.head)]
    is_of_a_named_class = words[:1] in (["class"], ["struct"], ["enum"]) and len(words) > 2 and not member.body
    is_other_member = not words or "static" in words or (words[0] in _BEGINS_NO_FIELD and not is_of_a_named_class)
    if is_other_member or _is_function(member):
        return []
    declarators = " ".join(word for word in words if word != "::").split(",")
    found = (re.search(r"(\w+)(?: \[ \])* *(?:$|=|: )", each) for each in declarators)
    return [name[1] if name else _UNKNOWN for name in found]


def _uses(function: Declaration, name: str) -> bool:
    """If the first mention of the name is a use, no parameter or variable can hide the field there."""
    if name not in function.body or name in function.head:
        return False
    tokens = tokens_of(function.body)
    if name not in tokens:
        return False
    before, following = tokens[: tokens.index(name)], tokens[tokens.index(name) + 1]
    # A local type may have a member of this name. `x:` is a label, and `int (x)` declares a variable.
    if following == ":" or not set(before).isdisjoint(CLASS_KEYS):
        return False
    if before[-1] == "(":
        statement = list(takewhile(lambda token: token not in ("{", "}", ";"), reversed(before)))
        return following not in (")", "[", "(") or (statement[-1] == "return" and "[" not in statement)
    return before[-1] in _BEFORE_A_USE or before[-2:] == ["this", "->"]
