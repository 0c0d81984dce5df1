"""Which libraries a set of targets needs, read from CMake's file API. LLVM's distributions add no dependencies."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toyforge.base.errors import ToolchainError
from toyforge.process.cmake import read_graph
from toyforge.process.cmake import request_graph as request_graph


@dataclass(frozen=True)
class Closure:
    needed: tuple[str, ...]
    """The roots, and every installable library under them."""
    omitted: tuple[str, ...]
    """The libraries that only the full build has."""


def read_closure(build: Path, roots: Iterable[str]) -> Closure:
    targets = read_graph(build, with_abstract=True)
    by_name = {target["name"]: target for target in targets.values()}
    if unknown := sorted(set(roots) - set(by_name)):
        raise ToolchainError(
            f"this source has no target {', '.join(unknown)}",
            "Change `targets` in toyforge.yaml or llvm/toolchains.yaml, or build the whole SDK.",
        )
    reached: set[str] = set()
    pending = [by_name[name] for name in roots]
    while pending:
        target = pending.pop()
        if target["name"] not in reached:
            reached.add(target["name"])
            links = [*target.get("linkLibraries", ()), *target.get("interfaceLinkLibraries", ())]
            pending += [targets[link["id"]] for link in links if link.get("id") in targets]
    libraries = {name for name, target in by_name.items() if _is_installable_library(target)}
    return Closure(tuple(sorted({*roots, *(reached & libraries)})), tuple(sorted(libraries - reached)))


def _is_installable_library(target: dict[str, Any]) -> bool:
    if target["type"] == "INTERFACE_LIBRARY":
        return not target.get("imported")
    return target["type"] in ("STATIC_LIBRARY", "SHARED_LIBRARY") and "install" in target
