"""Reads the compiler's dumps into lines that know which source lines they came from."""

import re
from dataclasses import dataclass

_PASS_HEADER = re.compile(r"(?m)^// -----// IR Dump After (\w+)( Failed)?:? ?(?:\(([\w-]+)\))?.*\n")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"| loc\(|[()]')
_PLACE = re.compile(r'"(?:[^"\\]|\\.)*":(\d+):\d+')


@dataclass(frozen=True)
class Line:
    text: str
    origins: tuple[int, ...] = ()


Listing = tuple[Line, ...]


def plain(text: str) -> Listing:
    return tuple(map(Line, text.splitlines()))


def ast_listing(text: str) -> Listing:
    def read(line: str) -> Line:
        place = re.search(r" @.*:(\d+):\d+$", line)
        return Line(line[: place.start()], (int(place[1]),)) if place else Line(line)

    return tuple(map(read, text.splitlines()))


def mlir_listing(text: str) -> Listing:
    """Takes IR that was printed with its locations inline."""
    lines = [_without_locations(line) for line in text.strip().splitlines()]
    # The location of an operation with a body follows its closing brace.
    opened: list[int] = []
    for index, line in enumerate(lines):
        if line.text.strip() == "}" and opened:
            start = opened.pop()
            lines[start] = Line(lines[start].text, line.origins)
        elif line.text.endswith("{"):
            opened.append(index)
    return tuple(lines)


def pass_listings(stderr: str) -> list[tuple[str, Listing]]:
    """Return the module after each pass. One that ran on several functions in turn counts once."""
    pieces = _PASS_HEADER.split(stderr)[1:]
    passes: list[tuple[str, Listing]] = []
    for name, failed, argument, text in zip(*[iter(pieces)] * 4, strict=True):
        if failed:
            break
        title = argument or name
        if passes and passes[-1][0] == title:
            passes.pop()
        # A diagnostic may follow the module.
        passes.append((title, mlir_listing(re.split(r"(?m)(?<=^\}).*\n", text)[0])))
    return passes


def llvm_listing(text: str) -> Listing:
    lines_by_id = dict(re.findall(r"(?m)^(!\d+) = !DILocation\(line: (\d+)", text))

    def read(line: str) -> Line:
        marks = re.findall(r"!dbg (!\d+)", line)
        origins = tuple(int(lines_by_id[mark]) for mark in marks if mark in lines_by_id)
        return Line(re.sub(r",? !dbg !\d+", "", line), origins)

    return tuple(map(read, re.split(r"(?m)^!", text)[0].rstrip().splitlines()))


def _without_locations(line: str) -> Line:
    kept, locations = "", ""
    depth = position = 0
    for token in _STRING_OR_BRACKET.finditer(line):
        if depth == 0 and token[0] == " loc(":
            kept += line[position : token.start()]
            depth, position = 1, token.start()
        elif depth and not token[0].startswith('"'):
            depth += -1 if token[0] == ")" else 1
            if depth == 0:
                locations += line[position : token.end()]
                position = token.end()
    return Line(kept + line[position:], tuple(dict.fromkeys(map(int, _PLACE.findall(locations)))))
