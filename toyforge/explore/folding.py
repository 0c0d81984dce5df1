"""Narrows a step of a large module to the functions that it has changed, so that no work is spent on the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from toyforge.explore.listing import Line, Listing
from toyforge.explore.location_inference import with_inferred_origins
from toyforge.explore.locations import mlir_listing

_FOLD = "// ... unchanged"
# A function with its body, or any other line.
_SECTION = re.compile(r'(?ms)^( +)(?!"?(?:\w+\.)?module\b)[^\n]*\{\n.*?^\1\}[^\n]*(?<!\{)$|^[^\n]+$')


@dataclass
class FoldedListings:
    file: str
    _known: dict[str, Listing] = field(default_factory=dict)
    """The lines of each section so far, with the origins that were inferred when it first appeared."""

    def remember(self, module: str, listing: Listing) -> None:
        position = 0
        for section in _sections(module):
            size = section.count("\n") + 1
            self._known.setdefault(section, listing[position : position + size])
            position += size

    def listings_of(self, before: str, after: str) -> tuple[Listing, Listing]:
        if before == after:
            return (Line(_FOLD),), (Line(_FOLD),)
        old, new = _sections(before), _sections(after)
        unchanged = set(old) & set(new)
        earlier = tuple(line for section in _folded(old, unchanged) for line in self._lines_of(section))
        text = "\n".join(_folded(new, unchanged))
        listing = with_inferred_origins(mlir_listing(text, self.file), earlier)
        self.remember(text, listing)
        return earlier, listing

    def listing_around(self, module: str, symbols: Sequence[str]) -> Listing:
        """Return only these functions, or all if none is named."""
        sections = _sections(module)
        others = {
            each for each in sections if symbols and not any(f"{name}(" in each.partition("\n")[0] for name in symbols)
        }
        return tuple(line for section in _folded(sections, others) for line in self._lines_of(section))

    def _lines_of(self, section: str) -> Listing:
        # `mlir_listing` would take the indentation off a first line.
        return self._known.get(section) or mlir_listing(f"{_FOLD}\n{section}", self.file)[1:]


def _sections(module: str) -> list[str]:
    return [found[0] for found in _SECTION.finditer(module)]


def _folded(sections: Sequence[str], unchanged: set[str]) -> Iterator[str]:
    """The lines that open and close a module stay."""

    def is_hidden(section: str) -> bool:
        return section in unchanged and not (section.endswith("{") or section.lstrip().startswith("}"))

    for hidden, group in groupby(sections, is_hidden):
        yield from [f"  {_FOLD}"] if hidden else group
