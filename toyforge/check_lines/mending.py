"""Finds few and small edits after which a file's checks hold on an output.

It walks through the directives as FileCheck does. At each, it may keep, change or drop that one, or put new ones before
it. A directive can match in the wrong place and so break only those after it, so the cheapest few walks all go on.
"""

import heapq
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from toyforge.check_lines import patterns
from toyforge.check_lines.directives import Directive, Options, Unmendable, directives_in
from toyforge.check_lines.patterns import Bindings, Match, Output
from toyforge.check_lines.prohibitions import Step, require_prohibitions
from toyforge.check_lines.rewriting import rewritten
from toyforge.check_lines.writing import Namer, with_new_checks

_LINES_BELOW = {"SAME": 0, "NEXT": 1}
_WALKS = 24
_LINES_TRIED = 4
_MOST_LINES_ADDED = 200
# A change costs from 1 to 2, by how unlike the line is.
_COST_OF_DROPPING = 2.2
_COST_OF_LOOSENING = 2.1
_COST_OF_ADDING = 0.7
_COST_OF_A_WHOLE_LINE = 0.05


@dataclass(frozen=True)
class _Walk:
    position: int = 0
    """The end of the last match."""
    bindings: Bindings = field(default_factory=dict)
    cost: float = 0
    steps: tuple[Step, ...] = ()
    group: tuple[tuple[int, int], ...] = ()
    """Among CHECK-DAG lines: an empty span where they start, and then their matches."""

    @property
    def start(self) -> int:
        return self.group[0][0] if self.group else self.position

    def after(self, match: Match) -> "_Walk":
        bindings = {name: value for name, value in self.bindings.items() if name not in match.defined}
        group = (*self.group, (match.start, match.end)) if self.group else ()
        return replace(
            self, position=max(self.position, match.end), bindings={**bindings, **match.defined}, group=group
        )


def mended(text: str, output: str, options: Options, frozen: Collection[str] = ()) -> str:
    """Return the file's text with checks that hold. Those with a prefix in `frozen` stay as they are."""
    if not output.strip():
        raise Unmendable("the tool has printed nothing")
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    if not (directives := directives_in(lines, options.prefixes)):
        return "".join(with_new_checks(lines, output, options.prefixes[0]))
    for step in _Mender(Output(output, options), directives, frozen).steps():
        if not step.is_kept:
            lines[step.directive.line] = _in_place_of(lines[step.directive.line], step)
    return "".join(lines)


def _in_place_of(line: str, step: Step) -> str:
    """A directive may follow code on its line, and that code stays."""
    body = line.rstrip("\r\n")
    ending, (code, comment) = line[len(body) :], re.findall(r"(.*?)(\s*(?://+|#+|;+)?\s*)$", step.directive.lead)[0]
    texts = [
        str(replace(each, lead=step.directive.lead if not index else comment))
        for index, each in enumerate(step.written)
    ]
    return (ending or "\n").join(texts or [code]) + ending if texts or code.strip() else ""


class _Mender:
    def __init__(self, output: Output, directives: Sequence[Directive], frozen: Collection[str]) -> None:
        self._output, self._directives, self._frozen = output, directives, frozen
        found = re.finditer(r"(?m)^.*\S.*$", output.text)
        self._lines = [(line.start(), line.end(), patterns.literal_words(line[0])) for line in found]
        self._names = {name for each in directives for name, _ in patterns.definitions_in(each.pattern)}

    def steps(self) -> list[Step]:
        """FileCheck finds the labels first, and then matches all else between them."""
        end = len(self._output.text)
        labels = self._best(_Walk(), [each for each in self._directives if each.kind == "LABEL"], end).steps
        found = [each for each in labels if each.span]
        steps, walk = list(labels), _Walk(bindings=self._output.options.definitions)
        for first, last in pairwise([None, *found, None]):
            lines = range(
                first.directive.line if first else 0, last.directive.line if last else self._directives[-1].line + 1
            )
            block = [each for each in self._directives if each.line in lines and each.kind != "LABEL"]
            is_scoped = first and "enable-var-scope" in self._output.options.switches
            kept = {name: value for name, value in walk.bindings.items() if name.startswith("$") or not is_scoped}
            start, stop = first.span[1] if first and first.span else 0, last.span[0] if last and last.span else end
            walk = self._best(_Walk(start, kept), block, stop)
            steps += walk.steps
        steps.sort(key=lambda step: step.directive.line)
        require_prohibitions(self._output, steps)
        return steps

    def _best(self, start: _Walk, directives: Sequence[Directive], end: int) -> _Walk:
        """Most blocks hold as they are, and need no search."""
        for may_edit in (False, True):
            walks = [start]
            for directive, following in pairwise([*directives, None]):
                assert directive
                fresh = (each for walk in walks for each in self._ways(walk, directive, following, end, may_edit))
                distinct: dict[object, _Walk] = {}
                for walk in sorted(fresh, key=lambda each: (each.cost, each.position)):
                    distinct.setdefault((walk.position, walk.group, frozenset(walk.bindings.items())), walk)
                walks = list(distinct.values())[:_WALKS]
            if walks:
                return walks[0]
        raise Unmendable("another RUN line needs the checks that fail")

    def _ways(
        self, walk: _Walk, directive: Directive, following: Directive | None, end: int, may_edit: bool
    ) -> Iterator[_Walk]:
        walk = replace(walk, group=(walk.group or ((walk.position, walk.position),)) if directive.kind == "DAG" else ())
        if directive.kind == "NOT":
            yield replace(walk, steps=(*walk.steps, Step(directive, (directive,), None, walk.bindings)))
            return
        options: list[tuple[float, Sequence[Directive]]] = [(0, [directive])]
        if may_edit and directive.prefix not in self._frozen:
            options += self._edits(walk, directive, following, end)
            yield replace(walk, cost=walk.cost + _COST_OF_DROPPING, steps=(*walk.steps, Step(directive, (), None)))
        for cost, written in options:
            later, spans = walk, []
            for each in written:
                if not (match := self._match(later, each, end)):
                    break
                later = later.after(match)
                spans.append(match)
            else:
                step = Step(directive, tuple(written), (spans[0].start, spans[-1].end))
                yield replace(later, cost=walk.cost + cost, steps=(*walk.steps, step))

    def _match(self, walk: _Walk, directive: Directive, end: int) -> Match | None:
        output, kind, start = self._output, directive.kind, walk.start
        if kind in ("NEXT", "SAME", "EMPTY") and not walk.position:
            return None
        if kind == "EMPTY":
            below = output.line_end(start) + 1
            return Match(below, below, {}) if below <= end and output.text[below : below + 1] in ("\n", "") else None
        first = match = output.find(directive.pattern, directive.is_literal, walk.bindings, start, end)
        while match and (
            taken := next((stop for begin, stop in walk.group if begin < match.end and match.start < stop), None)
        ):
            first = match = output.find(directive.pattern, directive.is_literal, walk.bindings, taken, end)
        for _ in range(int(kind.removeprefix("COUNT-")) - 1 if kind.startswith("COUNT") else 0):
            match = match and output.find(directive.pattern, directive.is_literal, walk.bindings, match.end, end)
        if not (first and match):
            return None
        if kind in _LINES_BELOW and output.text.count("\n", start, match.start) != _LINES_BELOW[kind]:
            return None
        return match._replace(start=first.start)

    def _edits(
        self, walk: _Walk, directive: Directive, following: Directive | None, end: int
    ) -> Iterator[tuple[float, Sequence[Directive]]]:
        """Yield what may take the directive's place, with its cost."""
        if directive.kind.startswith("COUNT"):
            for fewer in range(int(directive.kind.removeprefix("COUNT-")) - 1, 0, -1):
                if self._match(walk, other := replace(directive, kind=f"COUNT-{fewer}"), end):
                    yield 1, [other]
                    break
        loose = self._output.find(directive.pattern, directive.is_literal, walk.bindings, walk.start, end)
        if directive.kind == "NEXT" and loose and directive.pattern:
            added = self._checks_between(walk, directive, loose.start, self._namer(walk))
            yield _COST_OF_ADDING + len(added) / _MOST_LINES_ADDED, [*added, directive]
        if directive.kind in ("NEXT", "SAME") and loose:
            yield _COST_OF_LOOSENING, [replace(directive, kind="NEXT" if directive.kind == "SAME" else "")]
        for likeness, start, stop in self._likely_lines(walk, directive, end):
            for is_whole in (False, True):
                namer = self._namer(walk)
                added = (
                    self._checks_between(walk, directive, start, namer) if directive.kind in ("NEXT", "EMPTY") else []
                )
                if pattern := rewritten(
                    self._output, directive, following, (start, stop), walk.bindings, namer, is_whole
                ):
                    cost = 2 - likeness + _COST_OF_A_WHOLE_LINE * is_whole + _COST_OF_ADDING * bool(added)
                    yield cost, [*added, directive.changed(pattern, "NEXT" if directive.kind == "EMPTY" else None)]

    def _namer(self, walk: _Walk) -> Namer:
        return Namer.knowing(walk.bindings, self._names)

    def _likely_lines(self, walk: _Walk, directive: Directive, end: int) -> list[tuple[float, int, int]]:
        """Return the likeness, start and end of the lines that are most like the pattern, and of the next one."""
        words, rest_end = patterns.literal_words(directive.pattern), self._output.line_end(walk.start)
        if directive.kind == "SAME":
            return [(0.5, walk.start, min(rest_end, end))]

        def likeness(others: frozenset[str]) -> float:
            shared = len(words & others)
            return shared and 0.75 * shared / len(words) + 0.25 * shared / len(others)

        lines = [
            (likeness(others), start, stop)
            for start, stop, others in self._lines
            if walk.start <= start and stop <= end and not any(start <= begin < stop for begin, _ in walk.group[1:])
        ]
        # Several checks may share a line, as those of a function's name and its arguments do.
        rest = self._output.text[walk.start : min(rest_end, end)]
        if directive.kind in ("", "DAG") and walk.start and (shared := likeness(patterns.literal_words(rest))):
            lines.append((shared, walk.start, walk.start + len(rest)))
        return list(dict.fromkeys([*lines[:1], *heapq.nlargest(_LINES_TRIED, lines, key=lambda each: each[0])]))

    def _checks_between(self, walk: _Walk, model: Directive, position: int, namer: Namer) -> list[Directive]:
        """Return a check for each whole line up to `position`, so that a CHECK-NEXT there stays as strict."""
        lines = self._output.text[walk.position : position].split("\n")[1:-1][:_MOST_LINES_ADDED]
        return [model.changed(namer.pattern_for(line).strip(), "NEXT" if line else "EMPTY") for line in lines]
