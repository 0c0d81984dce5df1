"""Follows the passes over a large module, from dumps of only the operation that each runs on."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from toyforge.base.errors import ToyforgeError
from toyforge.explore import pass_dumps
from toyforge.explore.listing import without_names
from toyforge.explore.pass_dumps import PassDumps, PassRun

DUMP_FLAGS = tuple(flag for flag in pass_dumps.DUMP_FLAGS if "module-scope" not in flag)

_SYMBOL = re.compile(r'\s*(?:[\w.]+ )+(@(?:"[^"]*"|[\w$.-]+))')
_MODULE = re.compile(r'"?(builtin\.)?module\b')


def read_large_dumps(stderr: str, module: str) -> PassDumps:
    """Return what `read_pass_dumps` would, less the passes that others run. `module` is the first pass's input."""
    outside = pass_dumps.read_runs(stderr)
    visits: list[list[PassRun]] = []
    for run in (replace(each, inner=[], said=_all_said(each)) for each in outside.inner):
        if visits and visits[-1][-1].after == run.before:
            visits[-1].append(run)
        else:
            visits.append([run])
    runs: list[PassRun] = []
    for (is_whole, _), alike in groupby(
        visits, lambda visit: (_is_whole(visit[0].before, module), [(run.name, run.has_failed) for run in visit])
    ):
        if is_whole:
            runs += [run for visit in alike for run in visit]
        else:
            runs += _in_module(list(alike), runs[-1].after if runs else module)
    return PassDumps(runs, outside.said)


def _all_said(run: PassRun) -> str:
    return "".join([*map(_all_said, run.inner), run.said])


def _is_whole(operation: str, module: str) -> bool:
    """An operation's location follows its end, and tells the outermost module from one inside it."""
    return operation.rstrip().rpartition(" loc(")[2] == module.rstrip().rpartition(" loc(")[2] and bool(
        _MODULE.match(operation)
    )


def _in_module(group: Sequence[Sequence[PassRun]], module: str) -> Iterator[PassRun]:
    """Yield each pass of the group as one run on all of its operations."""
    lines = module.strip().split("\n")
    spans = list(_spans_of([visit[0].before for visit in group], lines))
    symbols = tuple(found[1] for visit in group if (found := _SYMBOL.match(visit[0].before)))
    for runs in zip(*group, strict=True):
        pieces, position = [], 0
        for run, visit, (start, end) in zip(runs, group, spans, strict=True):
            indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
            is_as_it_was = run.after == visit[0].before
            pieces += [
                *lines[position:start],
                *(lines[start:end] if is_as_it_was else [textwrap.indent(run.after.strip(), indent)]),
            ]
            position = end
        before, module = module, "\n".join([*pieces, *lines[position:], ""])
        yield replace(runs[0], symbols=symbols, before=before, after=module, said="".join(run.said for run in runs))


def _spans_of(operations: Sequence[str], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Operations are visited from the top down. Each is known by its first line, and by the location in its last."""
    position = 0
    for operation in operations:
        own = operation.strip().split("\n")
        ends = (_shape(own[0]), _shape(own[-1]))
        starts = range(position, len(lines) - len(own) + 1)
        start = next(
            (each for each in starts if (_shape(lines[each]), _shape(lines[each + len(own) - 1])) == ends), None
        )
        if start is None:
            raise ToyforgeError(
                f"explore cannot find `{own[0]}` in its module", "Cut the file down to 2,000 lines and 50 functions."
            )
        position = start + len(own)
        yield start, position


def _shape(line: str) -> str:
    """An operation that is printed alone may have other names for its values, and its dialect in front."""
    return without_names(line.strip().removeprefix("builtin."))
