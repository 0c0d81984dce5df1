"""The ways to make any text smaller: for a program in another language, or for IR that its tool cannot read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

Span = tuple[int, int]


@dataclass(frozen=True)
class TextEdit:
    spans: Callable[[str], list[Span]]

    def places(self, text: str) -> int:
        return len(self.spans(text))

    def apply(self, text: str, chosen: slice) -> str:
        kept, position = [], 0
        for start, end in self.spans(text)[chosen]:
            kept.append(text[position:start])
            position = max(position, end)
        return "".join([*kept, text[position:]])


def size_of(text: str) -> tuple[int, ...]:
    return (len(text),)


def edits_for(_: str) -> Iterator[TextEdit]:
    yield TextEdit(_blocks)
    # Lines, items of a list, and words.
    for pattern in (r".*\n|.+", r",\s*[^,()\[\]{}<>\n]+", r"[\w.%@^]+[ \t]*|\S"):
        yield TextEdit(partial(_matches, pattern))


def _matches(pattern: str, text: str) -> list[Span]:
    return [found.span() for found in re.finditer(pattern, text)]


def _blocks(text: str) -> list[Span]:
    """Return the lines from each that opens a brace to the one that closes it."""
    opened: list[int] = []
    spans = []
    for line in re.finditer(r".*\n|.+", text):
        balance = line[0].count("{") - line[0].count("}")
        if balance > 0:
            opened.append(line.start())
        elif balance < 0 and opened:
            spans.append((opened.pop(), line.end()))
    return sorted(spans)
