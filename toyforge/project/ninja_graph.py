"""The build.ninja that CMake wrote, and ninja's log of what it has made."""

import functools
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toyforge.base.files import write_if_changed

GRAPH_NAME = "build.ninja"
LOG_NAME = ".ninja_log"

_STATEMENT = re.compile(r"(?m)^build ((?:\$.|[^$:\n])+): (\S+)(.*)\n((?:  .*\n)*)")
_SCRIPT = re.compile(r"(?m)^  (?:COMMAND|PRE_LINK|POST_BUILD) = (?!:$)(.*)")
_ESCAPE = re.compile(r"\$(?:\{cmake_ninja_workdir\}|(.))")
_WORD = re.compile(r"(?:\$.|[^$ ])+")


@dataclass(frozen=True, eq=False)
class Edge:
    output: str
    """The first of its outputs."""
    inputs: tuple[str, ...]
    """Also those that only have to come first."""
    reads: tuple[str, ...]
    """The inputs after whose change it runs again, less those that it lists when it runs."""
    compiles: bool
    """Whether it is a compile, a link or another of CMake's own rules."""
    script: str
    """What the project has it run: a custom command, or the commands before and after a link."""
    lists_its_reads: bool
    """Whether its custom command tells ninja which files it has read, as TableGen can."""

    @property
    def command(self) -> str:
        """Empty unless it is a custom command."""
        return "" if self.compiles else self.script

    @property
    def is_opaque(self) -> bool:
        """Whether it may read and write files that ninja knows nothing of."""
        return bool(self.script) and not self.lists_its_reads


def read_edges(tree: Path) -> dict[str, Edge]:
    """Return the edge that makes each output."""
    path = tree / GRAPH_NAME
    return _parse(path.read_bytes() if path.exists() else b"", tree)


@functools.lru_cache(maxsize=1)
def _parse(graph: bytes, tree: Path) -> dict[str, Edge]:
    def unescaped(text: str) -> str:
        return _ESCAPE.sub(lambda found: found[1] or f"{tree}/", text)

    def names(text: str) -> tuple[str, ...]:
        words = map(unescaped, _WORD.findall(text)) if "$" in text else text.split(" ")
        return tuple(word for word in words if word not in ("", "|", "||"))

    edges: dict[str, Edge] = {}
    for outputs, rule, inputs, variables in _STATEMENT.findall(os.fsdecode(graph)):
        made, (reads, _, earlier) = names(outputs), map(names, inputs.partition(" || "))
        compiles, script = rule not in ("phony", "CUSTOM_COMMAND"), unescaped(" && ".join(_SCRIPT.findall(variables)))
        edges |= dict.fromkeys(made, Edge(made[0], reads + earlier, reads, compiles, script, "  deps = " in variables))
    return edges


def files_behind(tree: Path, targets: Iterable[str], with_order_only: bool = False) -> set[str]:
    """Return all that these targets are made from, and if asked also what only has to be made before them."""
    edges = read_edges(tree)
    found, pending = set(targets), list(targets)
    while pending:
        if edge := edges.get(pending.pop()):
            fresh = set(edge.inputs if with_order_only else edge.reads) - found
            found |= fresh
            pending += fresh
    return found


def without_links(tree: Path, targets: Iterable[str], programs: Collection[str]) -> list[str]:
    """Return what makes all of these targets but the programs. One that is missing or needed is still linked."""
    edges, skipped = read_edges(tree), {(tree / name).resolve() for name in programs if (tree / name).is_file()}
    wanted, seen, pending = set(), set(targets), list(targets)
    while pending:
        if not (edge := edges.get(name := pending.pop())):
            continue
        # The commands around a link may copy the program, and tests may run that copy.
        if edge.script or (edge.compiles and (tree / name).resolve() not in skipped):
            wanted.add(name)
        else:
            pending += set(edge.inputs) - seen
            seen.update(edge.inputs)
    return sorted(wanted)


def forget(tree: Path, outputs: Collection[str]) -> None:
    """Strike these outputs from ninja's log, so that it makes them again."""
    if outputs and (tree / LOG_NAME).exists():
        # After its heading, each line of the log is: start, end, time, output, hash of the command.
        lines = os.fsdecode((tree / LOG_NAME).read_bytes()).split("\n")
        kept = (line for line in lines if "".join(line.split("\t")[3:4]) not in outputs)
        write_if_changed(tree / LOG_NAME, os.fsencode("\n".join(kept)))


class Step(NamedTuple):
    start: int
    """In milliseconds from the start of its build, as is the end."""
    end: int
    output: str


def logged_steps(tree: Path) -> set[Step]:
    log = tree / LOG_NAME
    rows = (line.split("\t") for line in (os.fsdecode(log.read_bytes()).splitlines() if log.exists() else ()))
    return {Step(int(row[0]), int(row[1]), row[3]) for row in rows if len(row) == 5}
