"""Reads which passes ran, and what each was given and made, from the dumps of MLIR's pass manager."""

import re
from dataclasses import dataclass, field, replace

# Later releases of MLIR write `Class: name{options}` in place of `Class (name)`.
_HEADER = re.compile(
    r"// -----// IR Dump (?P<moment>Before|After) (?P<cls>.+?)(?P<failed> Failed)?"
    r"(?: \((?P<name>[\w.-]*)\)|: (?:unknown<.*>|(?P<later_name>[\w.-]+)(?:\{.*\})?))"
    r"(?: \('(?P<kind>[^']*)' operation(?:: (?P<symbol>@.*))?\))? //----- //\n"
)
_END_OF_MODULE = re.compile(r"(?m)^\}(?:.*[^{\n])?\n")
_DECLARATION = re.compile(r".*[^{\n]\n")

DUMP_FLAGS = (
    "-mlir-print-ir-before-all",
    "-mlir-print-ir-after-all",
    "-mlir-print-ir-module-scope",
    "-mlir-disable-threading",
)


@dataclass
class PassRun:
    """One pass at one place in the pipeline. `before` and `after` are the text of the whole module."""

    name: str
    kind: str
    """The operation that it runs on, such as func.func."""
    symbols: tuple[str, ...]
    before: str
    after: str
    has_failed: bool = True
    said: str = ""
    """Its diagnostics, and whatever else it wrote."""
    inner: list["PassRun"] = field(default_factory=list)
    """The passes that it ran itself."""


@dataclass(frozen=True)
class PassDumps:
    runs: list[PassRun]
    """The passes in order, up to the first that failed."""
    said: str
    """What the tool wrote while no pass ran."""


def read_pass_dumps(stderr: str) -> PassDumps:
    """Read what a tool wrote under DUMP_FLAGS."""
    outside = read_runs(stderr)
    return PassDumps(_joined(outside.inner), outside.said)


def read_runs(stderr: str) -> PassRun:
    """Return a run that holds each of the tool's. A pass that never ended has crashed, and counts as failed."""
    outside = PassRun("", "", (), "", "")
    running = [outside]
    headers = list(_HEADER.finditer(stderr))
    starts = [*(header.start() for header in headers), len(stderr)]
    outside.said = stderr[: starts[0]]
    module, is_over = "", False
    for header, end in zip(headers, starts[1:], strict=True):
        closing = _DECLARATION.match(stderr, header.end(), end) or _END_OF_MODULE.search(stderr, header.end(), end)
        end_of_module = closing.end() if closing else end
        # After a failure MLIR goes on with the other functions, but may print them only in the generic form.
        if not is_over:
            previous, module = module, stderr[header.end() : end_of_module]
            if module == previous:
                module = previous  # Most dumps repeat the last, and need no memory of their own.
            if header["moment"] == "Before" or len(running) == 1:
                running[-1].inner.append(_begin(header, module))
                running.append(running[-1].inner[-1])
            if header["failed"]:
                is_over = True
                del running[1:]
            elif header["moment"] == "After":
                ended = running.pop()
                ended.after, ended.has_failed = module, False
        running[-1].said += stderr[end_of_module:end].lstrip("\n")
    return outside


def _begin(header: re.Match[str], module: str) -> PassRun:
    # A pass without a flag has only its class, as in `(anonymous namespace)::Name`.
    name = header["name"] or header["later_name"] or re.sub(r"^[^<]*::", "", header["cls"])
    return PassRun(name, header["kind"] or "", (header["symbol"],) if header["symbol"] else (), module, module)


def _joined(runs: list[PassRun]) -> list[PassRun]:
    """MLIR takes each function through all nested passes in turn. Regroup them as each pass on all functions."""
    groups: list[list[PassRun]] = []
    for visit in _visits(runs):
        if groups and (longer := _with_next_function(groups[-1], visit)):
            groups[-1] = longer
        else:
            groups.append(visit)
    return [replace(run, inner=_joined(run.inner)) for group in groups for run in group]


def _visits(runs: list[PassRun]) -> list[list[PassRun]]:
    """Split the runs into unbroken series on one operation."""
    visits: list[list[PassRun]] = []
    for run in runs:
        last = visits[-1][-1] if visits else None
        if last and (last.kind, last.symbols, last.after) == (run.kind, run.symbols, run.before):
            visits[-1].append(run)
        else:
            visits.append([run])
    return visits


def _with_next_function(group: list[PassRun], visit: list[PassRun]) -> list[PassRun] | None:
    """Return the group's passes with their work on one more function, or None if `visit` is not that."""
    first = visit[0]
    has_same_passes = [(run.name, run.kind) for run in group] == [(run.name, run.kind) for run in visit]
    if not has_same_passes or group[-1].after != first.before or set(first.symbols) <= set(group[0].symbols):
        return None
    # Functions are visited from the top down, so the group has not touched what follows this one's first change.
    start = min(_start_of_change(first.before, run.after) for run in visit)
    tail = first.before[start:]
    if not all(run.after.endswith(tail) for run in group):
        return None
    joined, before = [], group[0].before
    for earlier, run in zip(group, visit, strict=True):
        after = earlier.after.removesuffix(tail) + run.after[start:]
        symbols, said, inner = earlier.symbols + run.symbols, earlier.said + run.said, earlier.inner + run.inner
        joined.append(PassRun(run.name, run.kind, symbols, before, after, run.has_failed, said, inner))
        before = after
    return joined


def _start_of_change(before: str, after: str) -> int:
    """Return the offset of the first line that differs."""
    offset = 0
    for old, new in zip(before.splitlines(keepends=True), after.splitlines(keepends=True), strict=False):
        if old != new:
            break
        offset += len(old)
    return offset
