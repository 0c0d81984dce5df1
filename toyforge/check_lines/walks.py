"""How far some directives have matched, by FileCheck's rules. CHECK-NOT is left to `prohibitions`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from toyforge.check_lines.directives import Directive
from toyforge.check_lines.patterns import Bindings, Match, Output

Span = tuple[int, int]

_LINES_BELOW = {"SAME": 0, "NEXT": 1}


@dataclass(frozen=True)
class Step:
    """What becomes of one directive."""

    directive: Directive
    written: tuple[Directive, ...]
    span: Span | None
    """What those match."""
    bindings: Bindings
    """The variables that they see."""
    cost: float

    @property
    def is_kept(self) -> bool:
        return self.written == (self.directive,)


@dataclass(frozen=True)
class Walk:
    position: int = 0
    """The end of the last match."""
    bindings: Bindings = field(default_factory=dict)
    cost: float = 0
    steps: tuple[Step, ...] = ()
    group: tuple[Span, ...] = ()
    """Among CHECK-DAG lines: an empty span where they start, and then their matches."""
    label_end: int = 0

    @property
    def start(self) -> int:
        """Where the next directive is looked for."""
        return self.group[0][0] if self.group else self.position

    def before(self, directive: Directive) -> Self:
        return replace(self, group=(self.group or ((self.position, self.position),)) if directive.kind == "DAG" else ())

    def after_a_label(self, output: Output) -> Self:
        if "enable-var-scope" not in output.options.switches:
            return self
        return replace(self, bindings={name: value for name, value in self.bindings.items() if name.startswith("$")})

    def taking(
        self, output: Output, directive: Directive, written: Sequence[Directive], cost: float, end: int
    ) -> Self | None:
        """Go on with `written` in the directive's place. Return None if one of those does not match."""
        walk, matches = self, []
        for each in (each for each in written if each.kind != "NOT"):
            if not (match := walk.match(output, each, end)):
                return None
            walk = replace(walk.after_a_label(output), label_end=match.end) if each.kind == "LABEL" else walk
            # The variable that was defined last comes last.
            bindings = {name: value for name, value in walk.bindings.items() if name not in match.defined}
            group = (*walk.group, (match.start, match.end)) if walk.group else ()
            walk = replace(
                walk, position=max(walk.position, match.end), bindings={**bindings, **match.defined}, group=group
            )
            matches.append(match)
        step = Step(
            directive, tuple(written), (matches[0].start, matches[-1].end) if matches else None, self.bindings, cost
        )
        return replace(walk, cost=self.cost + cost, steps=(*self.steps, step))

    def match(self, output: Output, directive: Directive, end: int) -> Match | None:
        kind, start = directive.kind, self.start

        def find(position: int) -> Match | None:
            return output.find(directive.pattern, directive.is_literal, self.bindings, position, end)

        if kind in ("NEXT", "SAME", "EMPTY") and not self.position:
            return None
        if kind == "EMPTY":
            below = output.line_end(start) + 1
            return Match(below, below, {}) if below <= end and output.text[below : below + 1] in ("\n", "") else None
        if kind == "LABEL":
            label = find(self.label_end)
            return label if label and label.start >= start else None
        first = find(start)
        while first and (taken := [stop for begin, stop in self.group if begin < first.end and first.start < stop]):
            first = find(taken[0])
        last = first
        for _ in range(directive.count - 1):
            last = last and find(last.end)
        if not (first and last):
            return None
        if kind in _LINES_BELOW and output.text.count("\n", start, first.start) != _LINES_BELOW[kind]:
            return None
        return last._replace(start=first.start)
