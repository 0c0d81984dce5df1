"""A listing of MLIR or LLVM IR, and what its text shows: operations, regions, loops and values.

The IR may be in any dialect, so it is read line by line and never parsed.
"""

import re
from dataclasses import dataclass, field

STRING = r'"(?:[^"\\\n]|\\.)*"'
_LABEL = re.compile(r"\s*(\^[\w$.-]+)|([\w$.-]+):(?: |$)")
_BRANCH_TARGET = re.compile(r"(\^[\w$.-]+)|\blabel %([\w$.-]+)")
_OPERATION = re.compile(r'\s*(?:%[^=]*= )?(?:tail )?"?([\w.]*)')
_CONSTANT = re.compile(r"\s*%\S* = [\w.]+\.constant[ (](.*?)(?: : |\)|$)")
_SYMBOL = re.compile(r'\s*(?:module\b|define |[\w.]+ (?:\w+ )*@|"builtin\.module"|.*\bsym_name = )')
_STRING_OR_NAME = re.compile(rf"{STRING}|([%^][\w$.-]+)")
_DEFINED_AT_START = re.compile(r"\s*(?:\^[^/]*|%[^=\"]*=)")


@dataclass(frozen=True)
class Line:
    text: str
    origins: tuple[int, ...] = ()
    """The numbers of the source lines that it came from."""
    location: str = field(default="", compare=False)
    """As MLIR printed it. It tells apart operations that look alike."""
    note: str = ""
    """In a diff: which operands have changed, each from its old name to its new one."""


Listing = tuple[Line, ...]


@dataclass(frozen=True)
class Span:
    """The indexes of a first and a last line."""

    first: int
    last: int


@dataclass(eq=False)
class Value:
    """A value or block, known by the line that defines it and its position among that line's names."""

    name: str
    line: int
    position: int


def label_of(text: str) -> str | None:
    label = _LABEL.match(text)
    return label and (label[1] or label[2])


def operation_of(text: str) -> str:
    """Return the name of the operation, with its dialect."""
    operation = _OPERATION.match(text)
    return operation[1] if operation else ""


def constant_of(text: str) -> str | None:
    """Return a constant's value, without its type."""
    constant = _CONSTANT.match(text)
    return constant and constant[1]


def closes_region(text: str) -> bool:
    return text.lstrip().startswith("}")


def is_function_or_module(opening: str) -> bool:
    return bool(_SYMBOL.match(opening))


def holders(listing: Listing) -> list[int | None]:
    """For each line, return the first line of the operation whose region it lies in, or closes."""
    opened: list[int] = []
    found = []
    for index, line in enumerate(listing):
        found.append(opened[-1] if opened else None)
        closes, opens = closes_region(line.text), line.text.endswith("{")
        if opens and not closes:
            opened.append(index)
        elif closes and not opens and opened:
            opened.pop()
    return found


def loops(listing: Listing) -> list[list[Span]]:
    """For each line, return the loops around it, from the inside out.

    A loop reaches from a label to the last branch back to it. Any operation with a region counts as one too, unless it
    is a function or a module.
    """
    labels: dict[tuple[int | None, str], int] = {}
    last_by_first = {}
    for index, (line, holder) in enumerate(zip(listing, holders(listing), strict=True)):
        if label := label_of(line.text):
            labels[holder, label] = index
        elif closes_region(line.text):
            if holder is not None and not is_function_or_module(listing[holder].text):
                last_by_first[holder] = index
        else:
            for target in map("".join, _BRANCH_TARGET.findall(line.text)):
                if (holder, target) in labels:
                    last_by_first[labels[holder, target]] = index
    around: list[list[Span]] = [[] for _ in listing]
    for first, last in sorted(last_by_first.items(), reverse=True):
        loop = Span(first, last)
        for index in range(first, last + 1):
            around[index].append(loop)
    return around


def without_names(text: str) -> str:
    """Return the text with each value and block reduced to its `%` or `^`."""
    return _STRING_OR_NAME.sub(lambda token: token[0][0] if token[1] else token[0], text)


def values_by_line(listing: Listing) -> list[list[Value]]:
    """For each line, return the values and blocks that it names.

    Regions use the same names again, and only the indentation tells where one ends.
    """
    regions: list[tuple[int, dict[str, Value]]] = [(0, {})]
    resolved = []
    for index, line in enumerate(listing):
        text = line.text.lstrip()
        # A block's label stands further left than its operations.
        indent = len(line.text) - len(text) + (2 if text.startswith("^") else 0)
        while text and regions[-1][0] > indent:
            regions.pop()
        around = regions[-1][1]
        if text.endswith("{"):
            regions.append((indent + 1, {}))
        defined = _DEFINED_AT_START.match(text)
        values: list[Value] = []
        for token in (token for token in _STRING_OR_NAME.finditer(text) if token[1]):
            name, is_definition = token[1], bool(defined and token.start() < defined.end())
            # A branch names a block before its label does. Other new names are the arguments of the line's region.
            home = around if is_definition or name.startswith("^") else regions[-1][1]
            visible = [home] if name.startswith("^") or is_definition else [names for _, names in reversed(regions)]
            value = next((names[name] for names in visible if name in names), None)
            if value is None:
                value = home[name] = Value(name, index, len(values))
            elif is_definition:
                value.line, value.position = index, len(values)
            values.append(value)
        resolved.append(values)
    return resolved
