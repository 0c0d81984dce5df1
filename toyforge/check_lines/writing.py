"""Turns lines of output into patterns in which values are captured, and a whole output into checks."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from toyforge.check_lines.patterns import Bindings

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(%[\w$.-]*\w)|((?<![\w>])[#^][\w$]+(?![\w.<]))|\s+|[^"%#^\s]+|.')
_RESULTS = re.compile(r"\s*(?:%[\w$.:-]+(?:, )?)+ = |#\w+ = |\s*\^\w+(?=[:(])")
_SYMBOL = re.compile(r'\s*(?:[\w."]+ )+(@(?:"[^"]*"|[\w$.-]+))(\(|(?= .*\{$))')
# lit finds these anywhere in a line, even at the end of a longer word.
_OF_LIT = re.compile(r"(?:RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE):|END\.")
_SEPARATOR = "// -----"
_WIDTH = len("-LABEL: ")


@dataclass
class Namer:
    """Knows which variable holds each value, for as long as one line after another is written."""

    holders: dict[str, str] = field(default_factory=dict)
    """The pattern that stands for each value, such as `%[[SUM]]` for `%3`."""
    taken: set[str] = field(default_factory=set)

    @classmethod
    def knowing(cls, bindings: Bindings, taken: Collection[str]) -> "Namer":
        """A variable may hold a value with its sign or without. Of two that hold the same, the later counts."""
        holders: dict[str, str] = {}
        for name, value in bindings.items():
            signs = [""] if value.startswith(("%", "#", "^")) else ["%", "#", "^"]
            holders |= {sign + value: f"{sign}[[{name}]]" for sign in signs}
        return cls(holders, {*taken, *bindings})

    def pattern_for(
        self, line: str, start: int = 0, end: int | None = None, names: Sequence[tuple[str, bool]] = ()
    ) -> str:
        """Return the pattern for this part of the line. `names` are used first, as `definitions_in` gives them."""
        results, spare, pattern = _RESULTS.match(line), list(names), ""
        for token in _TOKEN.finditer(line, start, len(line) if end is None else end):
            text, after = token[0], line[token.end() :]
            is_result = bool(results and token.start() < results.end())
            is_new = is_result or (token[1] and after.startswith((": ", " = ")))
            if token.lastindex and text in self.holders and not is_new:
                pattern = _before_a_block(pattern, self.holders[text])
            elif token[1] or (token[2] and is_result and spare):
                name, has_sign = spare.pop(0) if spare else (self._fresh(line, text, is_result), True)
                regex = (
                    ".*"
                    if is_result and after.startswith(" = ")
                    else "[a-z0-9_]+"
                    if re.fullmatch(".[a-z0-9_]+", text)
                    else "[^ ,]+"
                )
                sign, inner = (text[0], "") if has_sign else ("", re.escape(text[0]))
                pattern = _before_a_block(pattern, f"{sign}[[{name}:{inner}{regex}]]")
                self.holders[text] = f"{sign}[[{name}]]"
            else:
                pattern += escaped(text)
        return _hidden_from_lit(pattern)

    def _fresh(self, line: str, value: str, is_result: bool) -> str:
        """Name a result after its operation, unless the printer has given it a name."""
        operation = re.search(r'= "?(?:\w+\.)*([A-Za-z]\w*)', line) if is_result else None
        own = re.sub(r"\W", "_", value[1:]).upper()
        stem = own if own[0].isalpha() else operation[1].upper() if operation else "VALUE"
        stem += "_" if _OF_LIT.search(f"{stem}:") else ""
        name = next(
            each for number in count(1) if (each := f"{stem}_{number}" if number > 1 else stem) not in self.taken
        )
        self.taken.add(name)
        return name


def escaped(text: str) -> str:
    """Neither FileCheck nor lit may take any of it for its own."""
    text = re.sub(r"\[{2,}|\{{2,}", lambda found: "{{" + "".join(f"\\{each}" for each in found[0]) + "}}", text)
    return _hidden_from_lit(text)


def _hidden_from_lit(pattern: str) -> str:
    return _OF_LIT.sub(lambda found: found[0][:-1] + "{{[" + found[0][-1] + "]}}", pattern)


def _before_a_block(pattern: str, block: str) -> str:
    return f"{pattern[:-1]}{{{{\\[}}}}{block}" if pattern.endswith("[") and block.startswith("[") else pattern + block


@dataclass(frozen=True)
class Section:
    """The checks for one function, or for another operation with a name."""

    symbol: str
    checks: list[str]


def sections_for(output: str, prefix: str) -> list[Section]:
    """Return a check for each line. The patterns start in one column."""
    sections, namer, follows = [Section("", [])], Namer(), False
    lines = [line.rstrip() for line in output.splitlines()]
    width, depth = len(prefix) + _WIDTH, None
    for line in lines:
        if not line or line == _SEPARATOR:
            follows = False
            continue
        indent, symbol = len(line) - len(line.lstrip()), _SYMBOL.match(line)
        if depth is not None and indent <= depth:
            depth = None
        if symbol and depth is None:
            # The aliases and the module that open a program go with its first function.
            opening = list(_take_opening(sections[-1].checks))
            sections.append(Section(symbol[1], opening[::-1]))
            namer, depth = Namer(), indent if line.endswith("{") and "module" not in line[: symbol.start(1)] else None
            checks = [
                ("-LABEL", escaped(line[: symbol.end()])),
                ("-SAME", " " * (indent + 2) + namer.pattern_for(line, symbol.end())),
            ]
        else:
            checks = [("-NEXT" if follows else "", namer.pattern_for(line))]
        sections[-1].checks.extend(
            f"{prefix + kind + ':':{width}}{pattern}" for kind, pattern in checks if pattern.strip()
        )
        follows = True
    return [section for section in sections if section.checks]


def _take_opening(checks: list[str]) -> Iterator[str]:
    while checks and re.search(r": +(?:module( attributes .*)? \{|[#!]\w+ = .*)$", checks[-1]):
        yield checks.pop()


def with_new_checks(lines: Sequence[str], output: str, prefix: str) -> list[str]:
    """Put each function's checks above it, or else at the end. New lines end as the file's first does."""
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    lead = next((found[1].strip() + " " for line in lines if (found := re.match(r"(\W*)RUN:", line))), "").lstrip()
    sections = sections_for(output, prefix)
    result = [*lines, ""]
    # From the bottom up, so that the places stay valid.
    for place, section in reversed(list(zip(_places_for(sections, lines), sections, strict=True))):
        below = lines[place] if place < len(lines) else ""
        indent = below[: len(below) - len(below.lstrip())]
        result[place:place] = [f"{indent}{lead}{check}{ending}" for check in section.checks]
    return [
        line if line.endswith("\n") or not result[index + 1] else line + ending
        for index, line in enumerate(result[:-1])
    ]


def _places_for(sections: Sequence[Section], lines: Sequence[str]) -> list[int]:
    """Checks must stay in the order of the output, so those of a function that a pass has added follow the last."""
    places: list[int | None] = []
    for section in sections:
        last = next((place for place in reversed(places) if place is not None), None)
        defining = re.compile(rf'\s*(?:(?!\S*call )[\w."]+ +)+{re.escape(section.symbol)}(?![\w$.-])')
        below = range(0 if last is None else last + 1, len(lines) if section.symbol else 0)
        places.append(next((index for index in below if defining.match(lines[index])), last))
    first = next((place for place in places if place is not None), len(lines))
    return [first if place is None else place for place in places]
