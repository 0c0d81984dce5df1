"""The dependencies in the build.ninja that CMake wrote."""

import os
import re
from collections.abc import Iterable
from pathlib import Path


def explicit_inputs(tree: Path) -> dict[str, frozenset[str]]:
    """Return what each output is made from, less the headers that compiles discover."""

    def split(words: str) -> list[str]:
        escaped = re.findall(r"(?:\$.|[^$ ])+", words)
        whole = (word.replace("${cmake_ninja_workdir}", f"{tree}/".replace("$", "$$")) for word in escaped)
        return [re.sub(r"\$(.)", r"\1", word) for word in whole if word != "|"]

    path = tree / "build.ninja"
    text = os.fsdecode(path.read_bytes()) if path.exists() else ""
    reads: dict[str, frozenset[str]] = {}
    for outputs, inputs in re.findall(r"(?m)^build ((?:\$.|[^$:\n])+): \S+(.*)$", text):
        reads |= dict.fromkeys(split(outputs), frozenset(split(inputs.partition(" || ")[0])))
    return reads


def files_behind(tree: Path, targets: Iterable[str]) -> set[str]:
    """Return all that ninja brings up to date for these targets."""
    reads = explicit_inputs(tree)
    found, pending = set(targets), list(targets)
    while pending:
        fresh = reads.get(pending.pop(), frozenset()) - found
        found |= fresh
        pending += fresh
    return found
