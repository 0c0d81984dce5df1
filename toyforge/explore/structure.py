"""Tells from the text of MLIR or LLVM IR what a line is, and which operation and loops it lies in."""

import re
from dataclasses import dataclass

from toyforge.explore.dumps import Listing

_LABEL = re.compile(r"\s*(\^[\w$.-]+)|([\w$.-]+):(?: |$)")
_BRANCH_TARGET = re.compile(r"(\^[\w$.-]+)|\blabel %([\w$.-]+)")
_OPERATION = re.compile(r'\s*(?:%[^=]*= )?(?:tail )?"?([\w.]*)')
_CONSTANT = re.compile(r"\s*%\S* = [\w.]+\.constant[ (](.*?)(?: : |\)|$)")
_SYMBOL = re.compile(r'\s*(?:module\b|define |[\w.]+ (?:\w+ )*@|"builtin\.module"|.*\bsym_name = )')


@dataclass(frozen=True)
class Span:
    """The indexes of a first and a last line."""

    first: int
    last: int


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
