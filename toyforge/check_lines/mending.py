"""Finds few and small edits after which a file's checks hold on an output.

It walks through the directives as FileCheck does. At each, it may keep, change or drop that one, or put new ones before
it. An edit that looks good may break the directives after it, so the cheapest few walks all go on.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from toyforge.check_lines.directives import Directive, Options, Unmendable, directives_in, lines_of
from toyforge.check_lines.patterns import Output
from toyforge.check_lines.prohibitions import require_prohibitions
from toyforge.check_lines.proposals import Proposer
from toyforge.check_lines.walks import Step, Walk
from toyforge.check_lines.writing import with_new_checks

_WALKS = 24
# A change costs from 1 to 2, by how much of the pattern it replaces.
_COST_OF_DROPPING = 2.5
_COST_OF_EDITING_WHAT_HOLDS = 1.5
_WORST_COST_BEHIND = 4


def mended(text: str, output: str, options: Options, frozen: Collection[str] = ()) -> str:
    """Return the file's text with checks that hold. Those with a prefix in `frozen` stay as they are."""
    if not output.strip():
        raise Unmendable("the tool has printed nothing")
    lines = lines_of(text)
    if not (directives := directives_in(lines, options.prefixes)):
        return "".join(with_new_checks(lines, output, options.prefixes[0]))
    seen = Output(output, options)
    steps = _Mender(seen, Proposer(seen, lines, directives), frozen).steps(directives)
    require_prohibitions(seen, steps)
    for step in (step for step in steps if not step.is_kept):
        lines[step.directive.line] = _in_place_of(lines[step.directive.line], step)
    return "".join(lines)


def _in_place_of(line: str, step: Step) -> str:
    """A directive may follow code on its line, and that code stays."""
    ending = line[len(line.rstrip("\r\n")) :]
    code, comment = re.findall(r"(.*?)(\s*(?://+|#+|;+)?\s*)$", step.directive.lead)[0]
    texts = [comment + str(each).removeprefix(each.lead) for each in step.written]
    return code + (ending or "\n").join(texts) + ending if texts or code.strip() else ""


class _Mender:
    def __init__(self, output: Output, proposer: Proposer, frozen: Collection[str]) -> None:
        self._output, self._proposer, self._frozen = output, proposer, frozen

    def steps(self, directives: Sequence[Directive]) -> list[Step]:
        """FileCheck finds the labels first, and all else between them. A missing one is mended with the rest."""
        end, walk, steps = len(self._output.text), Walk(bindings=self._output.options.definitions), []
        for first, last in pairwise(
            [None, *self._labels_found([each for each in directives if each.kind == "LABEL"]), None]
        ):
            lines = range(
                first.directive.line + 1 if first else 0, last.directive.line if last else directives[-1].line + 1
            )
            start, stop = first.span[1] if first and first.span else 0, last.span[0] if last and last.span else end
            bindings = walk.after_a_label(self._output).bindings if first else walk.bindings
            walk = self._best(
                Walk(start, bindings, label_end=start), [each for each in directives if each.line in lines], stop
            )
            steps += [*walk.steps, *([last] if last else [])]
        return steps

    def _labels_found(self, labels: Sequence[Directive]) -> list[Step]:
        """Return as many as match in their order."""
        walks, end = [Walk()], len(self._output.text)
        for label in labels:
            kept = (walk.taking(self._output, label, [label], -1, end) for walk in walks)
            walks = _cheapest([*filter(None, kept), *walks])
        return list(walks[0].steps)

    def _best(self, start: Walk, directives: Sequence[Directive], end: int) -> Walk:
        """Most blocks hold as they are, and in most others it is enough to edit what matches nowhere."""
        holding = {each for each in directives if self._output.has_the_like_of(each, start.position, end)}
        editable = [each for each in directives if each.prefix not in self._frozen and each.kind != "NOT"]
        for open_to_edits in (set(), set(editable) - holding, set(editable)):
            walks = [start]
            for index, directive in enumerate(directives):
                following = directives[index + 1] if index + 1 < len(directives) else None
                extra = _COST_OF_EDITING_WHAT_HOLDS * (directive in holding) if directive in open_to_edits else None
                walks = _cheapest(
                    [each for walk in walks for each in self._ways(walk, directive, following, end, extra)]
                )
            if walks:
                return walks[0]
        raise Unmendable("another RUN line needs the checks that fail")

    def _ways(
        self, walk: Walk, directive: Directive, following: Directive | None, end: int, extra: float | None
    ) -> Iterator[Walk]:
        """`extra` is added to the cost of an edit. None allows no edit."""
        walk = walk.before(directive)
        choices: list[tuple[float, Sequence[Directive]]] = [(0, [directive])]
        if extra is not None:
            edits = [*self._proposer.proposals(walk, directive, following, end), (_COST_OF_DROPPING, [])]
            choices += [(cost + extra, written) for cost, written in edits]
        return filter(None, (walk.taking(self._output, directive, written, cost, end) for cost, written in choices))


def _cheapest(walks: Sequence[Walk]) -> list[Walk]:
    distinct: dict[object, Walk] = {}
    for walk in sorted(walks, key=lambda each: (each.cost, each.position)):
        distinct.setdefault((walk.position, walk.group, frozenset(walk.bindings.items())), walk)
    best = list(distinct.values())[:_WALKS]
    return [walk for walk in best if walk.cost <= best[0].cost + _WORST_COST_BEHIND]
