"""Where one build's time went, from the launcher's reports, clang's traces and the logs of ninja and ccache."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.precompile.records import REPORT_SUFFIX, TRACE_SUFFIX, Report
from toyforge.project.compile_caches import CCACHE_LOG, header_cache_in
from toyforge.project.ninja_graph import logged_steps


@dataclass(frozen=True)
class HeaderCost:
    path: str
    seconds: float
    """The time in which it was parsed, with all that it includes."""
    parses: int


@dataclass(frozen=True)
class Profile:
    """Each list starts with its costliest entry."""

    compiles: list[Report]
    headers: list[HeaderCost]
    other_steps: list[tuple[str, float]]
    """The output and the seconds of each link, TableGen run and answer from ccache."""
    ccache_hits: list[float | None]
    """For each, how long that source took when it was compiled, if that is known."""


class _Arguments(msgspec.Struct):
    detail: str = ""


class _Event(msgspec.Struct):
    name: str
    ph: str
    ts: int = 0
    args: _Arguments | None = None


class _Trace(msgspec.Struct, rename="camel"):
    trace_events: list[_Event]


class Recorder:
    """Made before ninja starts, and asked once it has ended."""

    def __init__(self, root: Path, source: Path, cache: Path, tree: Path, scratch: Path) -> None:
        self._own_folders = (f"{root}/", f"{source}/")
        self._cache, self._tree, self._scratch = cache, tree, scratch
        self._earlier_steps = logged_steps(tree)

    def profile(self) -> Profile:
        reports = [documents.read(path, Report) for path in self._scratch.glob(f"*{REPORT_SUFFIX}")]
        objects = {report.output for report in reports}
        # A step has a line for each of its outputs, and for each spelling of one.
        steps = {(step.start, step.end): step for step in sorted(logged_steps(self._tree) - self._earlier_steps)}
        others = [
            (step.output, (step.end - step.start) / 1000) for step in steps.values() if step.output not in objects
        ]
        # The launcher turns down a hit that the compiler would not make now.
        compiled = {os.path.realpath(report.source) for report in reports}
        hits = [source for source in self._ccache_hits() if os.path.realpath(self._tree / source) not in compiled]
        return Profile(
            sorted(reports, key=lambda report: -report.seconds),
            sorted(self._headers(), key=lambda header: -header.seconds),
            sorted(others, key=lambda step: -step[1]),
            [header_cache_in(self._cache).time_of(self._tree / source) for source in hits],
        )

    def _ccache_hits(self) -> Iterator[str]:
        """ccache writes `# SOURCE`, and then the name of each counter that the compile has raised."""
        source, log = "", self._scratch / CCACHE_LOG
        for line in os.fsdecode(log.read_bytes()).splitlines() if log.exists() else ():
            if line.startswith("# "):
                source = line.removeprefix("# ")
            elif line in ("direct_cache_hit", "preprocessed_cache_hit"):
                yield source

    def _headers(self) -> list[HeaderCost]:
        times = defaultdict(list)
        for trace in self._scratch.glob(f"*{TRACE_SUFFIX}"):
            for path, seconds in self._outermost_foreign_headers(trace):
                times[path].append(seconds)
        return [HeaderCost(path, sum(each), len(each)) for path, each in times.items()]

    def _outermost_foreign_headers(self, trace: Path) -> Iterator[tuple[str, float]]:
        """Yield the headers that the project's own files include: those are the lines that its author can change."""
        events = [
            each for each in msgspec.json.decode(trace.read_bytes(), type=_Trace).trace_events if each.name == "Source"
        ]
        # Clang writes each header's end right after its beginning.
        spans = [(begin.ts, end.ts, begin.args) for begin, end in pairwise(events) if begin.ph == "b"]
        covered_until = 0
        for begin, end, arguments in sorted(spans, key=lambda span: (span[0], -span[1])):
            path = os.path.normpath(self._tree / arguments.detail) if arguments else ""
            is_own = path.startswith(self._own_folders) and not path.startswith(f"{self._cache}/")
            if begin >= covered_until and not is_own:
                covered_until = end
                yield path, (end - begin) / 1e6
