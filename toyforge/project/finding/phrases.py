"""Reads, from the text of one file, which versions and commits of LLVM it asks for."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from toyforge.project.cmake_text import Call, calls_in
from toyforge.project.finding.statement import NO_LIMIT, Revision, Trust, Versions

_MAJOR = r"[1-3]\d"
_NUMBER = rf"{_MAJOR}(?:\.(?:\d+|x))*(?![\d%a-z]|-\d\d-)"
_VERSIONS = re.compile(
    rf"""(?ix)
    (?P<subject>
        (?: llvm | mlir ) (?: org | packages | \.sh | -toolchain-[a-z]+ | \]\([^)\s]*\) | [*`]*/(?:mlir|clang) )?
        (?: [-_\ ]? (?: project|major|min(?:imum)?|required|supported|ver(?:sions?)?|release|tag|branch ) )*
        | \brelease/ )
    (?P<gap> (?! \ -\ ) [-_\ =:@"'`*(\[v>≥|]{{0,8}} )
    (?P<numbers> {_NUMBER} (?: ["']? (?: ,\ ? (?:and\ |or\ )? | \ (?:and|or)\ | / ) ["']? {_NUMBER} )* )
    (?: \ ? (?: to | through | - | \N{{EN DASH}} ) \ ? (?P<newest> {_NUMBER} )
      | (?P<later> [*`]* (?: \+ | \ \(? (?:or|and) \ (?: later | newer | higher | above | greater | up ) ) ) )?
    """
)
_AT_LEAST = re.compile(r"(?i)at least|minimum|\bmin\b|_min|min_|[>≥]")

_COMPARISON = re.compile(
    rf"(NOT )?(?:LLVM_\w*VERSION(?:_MAJOR)? (\w+) ({_NUMBER})|({_NUMBER}) (\w+) LLVM_\w*VERSION(?:_MAJOR)?\b)"
)

_HASH = re.compile(r"(?<![0-9A-Za-z])(?=[a-f]*\d)(?=\d*[a-f])(?:[0-9a-f]{40}|[0-9a-f]{7,12})(?![0-9A-Za-z])")
_BEFORE_A_COMMIT = re.compile(r"(?i)commit|checkout|hash|revision|\b(?:ref|rev|sha)\b|_(?:ref|rev|sha|tag)\b|reset")
_NO_COMMIT = re.compile(r"\buses:|/blob/|(?i:sha-?(?:1|256)sum|integrity)")
_LLVM_VARIABLE = re.compile(r"(?i)\b(?:llvm|mlir)\b[^/]{0,40}$|(?:llvm|mlir)_\w*\W*$")
_REPOSITORY = re.compile(
    r"""(?:(?:https?|ssh|file)://|git@)[^\s"'()<>`]+|(?<=[\s="'])/[^\s"'()]*llvm[\w.-]*(?=\s|["']|$)"""
    r"|(?<=repository: )[\w-]+/[\w.-]+"
)
_OF_LLVM = re.compile(r"(.*/llvm(?:-project(?:\.git)?|\.git))(?:/.*|[.,]?)")
_LINES_AROUND = 6


def versions_in(file: Path, text: str, trust: Trust) -> Iterator[Versions]:
    for found in _VERSIONS.finditer(text):
        numbers = re.findall(_NUMBER, found["numbers"])
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.end("gap")][-len(found["subject"]) - 24 :]
        if found["newest"]:
            yield Versions(file, trust, _major(numbers[0]), _major(found["newest"]))
        elif found["later"] or _AT_LEAST.search(before.lstrip("> ")):
            yield Versions(file, trust, _major(numbers[0]), NO_LIMIT)
        else:
            yield from (_exactly(file, trust, number) for number in numbers)


def checks_in(file: Path, cmake: str) -> Iterator[Versions]:
    """Yield the versions outside of which this CMake code refuses to go on."""
    for call, following in pairwise([*calls_in(cmake), Call("", ())]):
        words = " ".join(call.arguments)
        if call.name == "find_package" and (found := re.match(rf"(?:LLVM|MLIR) ({_NUMBER})", words)):
            yield _exactly(file, Trust.CMAKE_CHECK, found[1])
        elif call.name == "if" and "FATAL_ERROR" in following.arguments[:1] and "AND" not in call.arguments:
            yield from (Versions(file, Trust.CMAKE_CHECK, *limits) for limits in _limits(re.sub("[${}]", "", words)))


def _limits(refusal: str) -> Iterator[tuple[int, int]]:
    for negated, operator, number, number_first, operator_after in _COMPARISON.findall(refusal):
        mirrored = re.sub("LESS|GREATER", lambda word: "LESS" if word[0] != "LESS" else "GREATER", operator_after)
        allowed = _allowed(re.sub("^(VERSION_|STR)", "", operator or mirrored), _major(number or number_first))
        if limits := allowed.get(bool(negated)):
            yield limits


def _allowed(refused: str, major: int) -> dict[bool, tuple[int, int]]:
    """Return the oldest and the newest release that pass a check, by whether the check has a NOT."""
    below, up_to, from_on, above = (0, major - 1), (0, major), (major, NO_LIMIT), (major + 1, NO_LIMIT)
    return {
        "EQUAL": {True: (major, major)},
        "LESS": {False: from_on, True: below},
        "LESS_EQUAL": {False: above, True: up_to},
        "GREATER": {False: up_to, True: above},
        "GREATER_EQUAL": {False: below, True: from_on},
    }.get(refused, {})


def revisions_in(file: Path, text: str, trust: Trust) -> Iterator[Revision]:
    """A hash is LLVM's if its line says so, or else the nearest address of a repository, or else the file's name."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if not (found := _HASH.search(line)) or _NO_COMMIT.search(line):
            continue
        before = line[: found.start()]
        if len(found[0]) < 40 and not (_BEFORE_A_COMMIT.search(before) or text.strip() == found[0]):
            continue
        around = range(max(index - _LINES_AROUND, 0), min(index + _LINES_AROUND + 1, len(lines)))
        by_distance = sorted(around, key=lambda other: abs(other - index))
        nearest = next((each for other in by_distance for each in _REPOSITORY.findall(lines[other])), None)
        is_near_llvm = "llvm-project" in (nearest or "\n".join(lines[around.start : index]))
        if _LLVM_VARIABLE.search(before) or is_near_llvm or "llvm" in file.name.lower():
            yield Revision(file, trust, found[0], _llvm_repository([nearest or "", *_REPOSITORY.findall(text)]))


def _llvm_repository(addresses: list[str]) -> str | None:
    """A path counts only where there is a repository at it. A workflow's `owner/name` is one on GitHub."""
    for address in addresses:
        if address.startswith("/"):
            if any(Path(address, mark).exists() for mark in (".git", "objects")):
                return address
        elif (found := _OF_LLVM.fullmatch(address)) and "$" not in found[1]:
            return found[1] if ":" in address else f"https://github.com/{found[1]}"
    return None


def _exactly(file: Path, trust: Trust, number: str) -> Versions:
    whole = number if re.fullmatch(r"\d+\.\d+\.\d+", number) else None
    return Versions(file, trust, _major(number), _major(number), whole)


def _major(number: str) -> int:
    return int(number.partition(".")[0])
