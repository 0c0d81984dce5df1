"""Reads the locations in a compiler's output, so that each line of a listing knows its source lines."""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from toyforge.explore.listing import STRING, Line, Listing, closes_region, holders

# MLIR prints a location in one way. A file that a person wrote may also have comments, and any spacing.
_PRINTED_TOKEN = re.compile(rf"{STRING}|(?P<location> loc\()|(?P<open>\()|(?P<close>\))")
_WRITTEN_TOKEN = re.compile(rf"{STRING}|//.*|(?P<location>(?<![\w$.@%#!^])loc\s*\()|(?P<open>\()|(?P<close>\))")
_FILE_AND_LINE = re.compile(rf"({STRING}):(\d+):\d+")


def ast_listing(text: str) -> Listing:
    def read(line: str) -> Line:
        place = re.search(r" @.*:(\d+):\d+$", line)
        return Line(line[: place.start()], (int(place[1]),)) if place else Line(line)

    return tuple(map(read, text.splitlines()))


def mlir_listing(text: str, file: str) -> Listing:
    """Read IR that was printed with its locations inline. Only lines of `file` count as origins."""
    lines = [_mlir_line(line, file) for line in text.strip().splitlines()]
    # The location of an operation with a body follows its closing brace.
    for line, holder in zip(tuple(lines), holders(tuple(lines)), strict=True):
        if holder is not None and closes_region(line.text) and not line.text.endswith("{"):
            opening = lines[holder]
            lines[holder] = replace(opening, origins=line.origins, location=opening.location + line.location)
    return tuple(lines)


def llvm_listing(text: str) -> Listing:
    lines_by_id = dict(re.findall(r"(?m)^(!\d+) = (?:distinct )?!DILocation\(line: ([1-9]\d*)", text))
    lines_by_id.update(re.findall(r"(?m)^(!\d+) = distinct !DISubprogram\(.* line: ([1-9]\d*)", text))

    def read(line: str) -> Line:
        # MLIR's translation gives a phi the line of some unrelated operation.
        marks = [] if " = phi " in line else re.findall(r"!dbg (!\d+)", line)
        origins = tuple(int(lines_by_id[mark]) for mark in marks if mark in lines_by_id)
        return Line(re.sub(r",? !dbg !\d+", "", line), origins)

    return tuple(map(read, re.split(r"(?m)^!", text)[0].rstrip().splitlines()))


def blank_locations(text: str) -> str:
    """Write spaces over each operation's `loc(...)`, so that all else keeps its line and column."""
    kept, position = "", 0
    for start, end in _location_spans(text, _WRITTEN_TOKEN):
        kept += text[position:start] + re.sub(r"[^\n]", " ", text[start:end])
        position = end
    return kept + text[position:]


def _mlir_line(line: str, file: str) -> Line:
    kept, locations, position = "", "", 0
    for start, end in _location_spans(line, _PRINTED_TOKEN):
        kept += line[position:start]
        locations += line[start:end]
        position = end
    origins = (int(number) for name, number in _FILE_AND_LINE.findall(locations) if _unquoted(name) == file)
    return Line(kept + line[position:], tuple(dict.fromkeys(filter(None, origins))), locations)


def _location_spans(text: str, tokens: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each `loc(...)` that belongs to an operation or an argument."""
    depth = start = 0
    for token in tokens.finditer(text):
        if depth == 0:
            if token["location"] and not _is_attribute_value(text, token.start()):
                depth, start = 1, token.start()
        elif token["location"] or token["open"]:
            depth += 1
        elif token["close"]:
            depth -= 1
            if depth == 0:
                yield start, token.end()


def _is_attribute_value(text: str, position: int) -> bool:
    """Tell whether the `loc(...)` at `position` is the value of an attribute or an alias."""
    return text[max(position - 80, 0) : position].rstrip().endswith(("=", ",", "[", "(", "<"))


@functools.cache
def _unquoted(string: str) -> str:
    """MLIR doubles a backslash, and writes other special bytes as a backslash and two hex digits."""

    def unescaped(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())

    return os.fsdecode(re.sub(rb"\\(\\|[0-9A-F]{2})", unescaped, string[1:-1].encode()))
