"""Reads the compiler's dumps into lines that know which source lines they came from."""

import os
import re
from dataclasses import dataclass, field, replace

from toyforge.explore.runs import read_runs

STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_BRACKET = re.compile(rf"{STRING}| loc\(|[()]")
_PLACE = re.compile(rf"({STRING}):(\d+):\d+")


@dataclass(frozen=True)
class Line:
    text: str
    origins: tuple[int, ...] = ()
    location: str = field(default="", compare=False)
    """As MLIR printed it. It tells apart operations that look alike."""
    note: str = ""
    """In a diff: which operands have changed, each from its old name to its new one."""


Listing = tuple[Line, ...]


def plain(text: str) -> Listing:
    return tuple(map(Line, text.splitlines()))


def ast_listing(text: str) -> Listing:
    def read(line: str) -> Line:
        place = re.search(r" @.*:(\d+):\d+$", line)
        return Line(line[: place.start()], (int(place[1]),)) if place else Line(line)

    return tuple(map(read, text.splitlines()))


def mlir_listing(text: str, file: str | None = None) -> Listing:
    """Read IR that was printed with its locations inline. Given a `file`, only its lines count as origins."""
    lines = [_without_locations(line, file) for line in text.strip().splitlines()]
    # The location of an operation with a body follows its closing brace.
    opened: list[int] = []
    for index, line in enumerate(lines):
        closes, opens = line.text.lstrip().startswith("}"), line.text.endswith("{")
        if opens and not closes:
            opened.append(index)
        elif closes and not opens and opened:
            start = opened.pop()
            lines[start] = replace(lines[start], origins=line.origins, location=lines[start].location + line.location)
    return tuple(lines)


def pass_listings(stderr: str) -> list[tuple[str, Listing]]:
    """Return the module after each pass. One that ran on several functions in turn counts once."""
    return [(run.name, mlir_listing(run.after)) for run in read_runs(stderr).runs if not run.has_failed]


def llvm_listing(text: str) -> Listing:
    lines_by_id = dict(re.findall(r"(?m)^(!\d+) = (?:distinct )?!DILocation\(line: ([1-9]\d*)", text))
    lines_by_id.update(re.findall(r"(?m)^(!\d+) = distinct !DISubprogram\(.* line: ([1-9]\d*)", text))

    def read(line: str) -> Line:
        # MLIR's translation gives a phi the line of some unrelated operation.
        marks = [] if " = phi " in line else re.findall(r"!dbg (!\d+)", line)
        origins = tuple(int(lines_by_id[mark]) for mark in marks if mark in lines_by_id)
        return Line(re.sub(r",? !dbg !\d+", "", line), origins)

    return tuple(map(read, re.split(r"(?m)^!", text)[0].rstrip().splitlines()))


def _without_locations(line: str, file: str | None) -> Line:
    kept, locations = "", ""
    depth = position = 0
    for token in _STRING_OR_BRACKET.finditer(line):
        if depth == 0 and token[0] == " loc(" and not is_attribute_value(line, token.start()):
            kept += line[position : token.start()]
            depth, position = 1, token.start()
        elif depth and not token[0].startswith('"'):
            depth += -1 if token[0] == ")" else 1
            if depth == 0:
                locations += line[position : token.end()]
                position = token.end()
    origins = (int(number) for name, number in _PLACE.findall(locations) if file in (None, _unquoted(name)))
    return Line(kept + line[position:], tuple(dict.fromkeys(filter(None, origins))), locations)


def is_attribute_value(text: str, position: int) -> bool:
    """Tell whether the `loc(...)` at `position` is the value of an attribute or alias, and no operation's place."""
    return text[max(position - 80, 0) : position].rstrip().endswith(("=", ",", "[", "(", "<"))


def _unquoted(string: str) -> str:
    """MLIR doubles a backslash, and writes other special bytes as a backslash and two hex digits."""

    def unescaped(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())

    return os.fsdecode(re.sub(rb"\\(\\|[0-9A-F]{2})", unescaped, string[1:-1].encode()))
