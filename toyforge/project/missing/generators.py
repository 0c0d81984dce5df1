"""Finds the target that generates a missing header, where the project has not made the compile wait for it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toyforge.project import sources
from toyforge.project.ninja_graph import files_behind, read_edges
from toyforge.project.targets import read_targets

_FAILED_OBJECT = re.compile(r"(?m)^FAILED: (?:\[code=\d+\] )?((?:.*/)?CMakeFiles/([^/]+)\.dir/.*\.o) *$")


class MissingOrder(NamedTuple):
    header: str
    user: str
    """The target that includes it."""
    generator: str
    left_out: list[str]
    """The other targets that generate code, and that the build does not run at all."""


def missing_order(tree: Path, log: str, headers: Sequence[str]) -> MissingOrder | None:
    if not (headers and (failed := _FAILED_OBJECT.search(log))):
        return None
    edges, generators = read_edges(tree), dict[str, str]()
    for target in read_targets(tree).values():
        inputs = edges[target.command_node].reads if target.command_node in edges else ()
        generators |= {name: target.name for name in inputs if name in edges and sources.is_source(tree / name)}
    named = [name for name in generators if f"/{name}".endswith(f"/{headers[0]}")]
    if not named or set(named) & files_behind(tree, [failed[1]], with_order_only=True):
        return None
    built, generator = files_behind(tree, ["all"], with_order_only=True), generators[named[0]]
    left_out = {target for name, target in generators.items() if name not in built} - {generator}
    return MissingOrder(headers[0], failed[2], generator, sorted(left_out))
