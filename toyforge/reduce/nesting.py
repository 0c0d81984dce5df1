"""Splits text at the separators that stand outside of all brackets and strings."""

import re
from collections.abc import Iterator
from itertools import pairwise

STRING = r'"(?:[^"\\]|\\.)*"'
# An arrow or a comparison is no bracket.
_TOKEN = re.compile(rf"{STRING}|->| [<>]= |[(\[{{<]|[)\]}}>]|[, ]")


def split_outside(text: str, separator: str) -> list[str]:
    """`separator` is a comma or a space."""
    cuts = [-1, *_positions(text, separator), len(text)]
    return [part for start, end in pairwise(cuts) if (part := text[start + 1 : end].strip())]


def _positions(text: str, separator: str) -> Iterator[int]:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if not depth and token[0] == separator:
            yield token.start()
