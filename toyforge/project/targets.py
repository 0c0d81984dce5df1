"""What a configured project can build, and which of its targets run its tests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.execution.cmake import read_graph

_CHECKS_NO_BEHAVIOUR = re.compile(r"format|tidy|lint|style|licen[cs]e|spell|coverage")


@dataclass(frozen=True)
class Target:
    name: str
    kind: str
    """CMake's own word, such as EXECUTABLE or UTILITY."""
    file: str
    """What it makes, as ninja names it; empty for a utility."""
    made_by: frozenset[str]
    """The CMake functions that took part in defining it."""
    needs: tuple[str, ...]


def read_targets(tree: Path) -> dict[str, Target]:
    graph = read_graph(tree)
    targets = (
        Target(
            name=each["name"],
            kind=each["type"],
            file=each["artifacts"][0]["path"] if "artifacts" in each else "",
            made_by=frozenset(each["backtraceGraph"]["commands"]),
            needs=tuple(graph[need["id"]]["name"] for need in each.get("dependencies", ()) if need["id"] in graph),
        )
        for each in graph.values()
    )
    return {target.name: target for target in sorted(targets, key=lambda target: target.name)}


def find_test_targets(targets: dict[str, Target]) -> list[str]:
    """Return the targets that together run each test once. Without any, the tests are ctest's."""
    for umbrella in ("check-all", "check"):
        if umbrella in targets and targets[umbrella].kind == "UTILITY":
            return [umbrella]
    # add_lit_testsuites makes a target for each folder of a suite that has its own already.
    utilities = [
        each for each in targets.values() if each.kind == "UTILITY" and "add_lit_testsuites" not in each.made_by
    ]
    checks = [
        each.name
        for each in utilities
        if "add_lit_target" in each.made_by
        or (each.name.startswith(("check-", "check_")) and not _CHECKS_NO_BEHAVIOUR.search(each.name))
    ]
    return [name for name in checks if not any(name.startswith(f"{other}-") for other in checks)]


def compiled_for(targets: dict[str, Target], names: Sequence[str]) -> list[str]:
    """Return the programs and libraries that these utility targets need."""
    found, pending = set(names), list(names)
    while pending:
        target = targets[pending.pop()]
        if target.kind == "UTILITY":
            pending += set(target.needs) - found
            found.update(target.needs)
    return sorted(name for name in found if targets[name].kind != "UTILITY")
