"""What may take the place of one directive, and how large an edit each is."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from toyforge.check_lines import patterns
from toyforge.check_lines.directives import Directive
from toyforge.check_lines.patterns import Output
from toyforge.check_lines.rewriting import rewritten
from toyforge.check_lines.walks import Walk
from toyforge.check_lines.writing import Namer, escaped

Proposal = tuple[float, Sequence[Directive]]

_LINES_TRIED = 5
_MOST_LINES_ADDED = 200
_COST_OF_A_WORD = 1.0
_COST_OF_ADDING = 0.4
_COST_OF_LOOSENING = 2.3
_WORD = re.compile(r"[@#]?\w+")
_DEFINITION = re.compile(r"[\w. ]+ @(\w+)")
_ANY_WORD = "[[_word:[A-Za-z0-9_]+]]"


class _Line(NamedTuple):
    start: int
    end: int
    words: frozenset[str]


class Proposer:
    def __init__(self, output: Output, file: Sequence[str], directives: Sequence[Directive]) -> None:
        self._output = output
        found = re.finditer(r"(?m)^.*\S.*$", output.text)
        self._lines = [_Line(line.start(), line.end(), patterns.literal_words(line[0])) for line in found]
        self._names = {name for each in directives for name, _ in patterns.definitions_in(each.pattern)}
        self._file = file

    def proposals(self, walk: Walk, directive: Directive, following: Directive | None, end: int) -> Iterator[Proposal]:
        output, kind = self._output, directive.kind
        fewer = (replace(directive, kind=f"COUNT-{count}") for count in reversed(range(1, directive.count)))
        if counted := next((each for each in fewer if walk.match(output, each, end)), None):
            yield _COST_OF_A_WORD, [counted]
        if kind in ("NEXT", "SAME") and (
            later := output.find(directive.pattern, directive.is_literal, walk.bindings, walk.start, end)
        ):
            if kind == "NEXT" and (added := self._checks_between(walk, directive, later.start, self._namer(walk))):
                yield _COST_OF_ADDING + len(added) / _MOST_LINES_ADDED, [*added, directive]
            yield _COST_OF_LOOSENING, [replace(directive, kind="NEXT" if kind == "SAME" else "")]
        yield from self._with_another_word(walk, directive, end)
        for likeness, span in self._likely_lines(walk, directive, end):
            for is_whole in (False, True):
                namer = self._namer(walk)
                added = self._checks_between(walk, directive, span[0], namer) if kind in ("NEXT", "EMPTY") else []
                if pattern := rewritten(output, directive, following, span, walk.bindings, namer, is_whole):
                    cost = 2.1 - 0.8 * likeness + 0.1 * is_whole + _COST_OF_ADDING * bool(added)
                    yield cost, [*added, directive.changed(pattern, "NEXT" if kind == "EMPTY" else None)]

    def _with_another_word(self, walk: Walk, directive: Directive, end: int) -> Iterator[Proposal]:
        """Most often, one name or number has changed."""
        output, code = self._output, self._code_near(directive)
        above = (each[1] for each in map(_DEFINITION.match, reversed(self._file[: directive.line])) if each)
        near, symbols = patterns.literal_words(code), re.findall(r"@(\w+)", code)[:1] or [next(above, "")]
        atoms = patterns.atoms_of(escaped(directive.pattern) if directive.is_literal else directive.pattern)
        words = [index for index, atom in enumerate(atoms) if _WORD.fullmatch(atom)]
        absent = [index for index in words if output.text.find(atoms[index], walk.start, end) < 0]
        for index in absent or words:
            head, tail = (
                "".join(atoms[:index]) + atoms[index][0] * (atoms[index][0] in "@#"),
                "".join(atoms[index + 1 :]),
            )
            found: dict[str, float] = {}
            start = walk.start
            while len(found) < _MOST_LINES_ADDED and (
                match := output.find(head + _ANY_WORD + tail, False, walk.bindings, start, end, patterns.BETWEEN_WORDS)
            ):
                word, start = match.defined["_word"], max(match.end, start + 1)
                found.setdefault(word, (_share(patterns.literal_words(word), near) + (word in symbols)) / 2)
            for word in heapq.nlargest(_LINES_TRIED, found, key=found.__getitem__):
                pattern = (
                    directive.pattern.replace(atoms[index].lstrip("@#"), word, 1)
                    if directive.is_literal
                    else head + word + tail
                )
                # A pattern of one word says nothing of its line, unless the test's own code has that word.
                doubt = 0.2 * (1 - found[word]) + (len(words) == 1 and not found[word])
                yield _COST_OF_A_WORD + doubt, [replace(directive, pattern=pattern)]

    def _code_near(self, directive: Directive) -> str:
        """A check stands above or beside the code whose result it describes."""
        code = (line.partition("//")[0] for line in self._file[directive.line :])
        return next((line for line in code if re.search(r"^\s*[^\s#!]", line)), "")

    def _namer(self, walk: Walk) -> Namer:
        return Namer.knowing(walk.bindings, self._names)

    def _likely_lines(self, walk: Walk, directive: Directive, end: int) -> list[tuple[float, tuple[int, int]]]:
        """Return the likeness and the span of the lines that are most like the pattern, and of the next one."""
        words, near = patterns.literal_words(directive.pattern), patterns.literal_words(self._code_near(directive))
        rest_end = min(self._output.line_end(walk.start), end)
        rest = _Line(walk.start, rest_end, patterns.literal_words(self._output.text[walk.start : rest_end]))
        taken = [begin for begin, _ in walk.group[1:]]
        below = [
            line
            for line in self._lines
            if walk.start <= line.start and line.end <= end and not any(line.start <= each < line.end for each in taken)
        ]
        # Several checks may share a line, as those of a function's name and its arguments do.
        shares = directive.kind in ("", "DAG") and walk.start and words & rest.words
        lines = [rest] if directive.kind == "SAME" else [*below, *([rest] if shares else [])]
        scored = [
            (
                0.7 * _share(words, line.words) + 0.2 * _share(line.words, words) + 0.1 * _share(near, line.words),
                line[:2],
            )
            for line in lines
        ]
        return list(dict.fromkeys([*scored[:1], *heapq.nlargest(_LINES_TRIED, scored, key=lambda each: each[0])]))

    def _checks_between(self, walk: Walk, model: Directive, position: int, namer: Namer) -> list[Directive]:
        """Return a check for each whole line up to `position`, so that a CHECK-NEXT there stays as strict."""
        lines = self._output.text[walk.position : position].split("\n")[1:-1][:_MOST_LINES_ADDED]
        return [model.changed(namer.pattern_for(line).strip(), "NEXT" if line else "EMPTY") for line in lines]


def _share(words: frozenset[str], others: frozenset[str]) -> float:
    return len(words & others) / len(words) if words else 0
