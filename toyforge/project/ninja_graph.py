"""The dependencies in the build.ninja that CMake wrote."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

LOG_NAME = ".ninja_log"


def explicit_inputs(tree: Path) -> dict[str, frozenset[str]]:
    """Return what each output is made from, less the headers that compiles discover."""

    def split(words: str) -> list[str]:
        if "$" not in words:
            return [word for word in words.split(" ") if word not in ("", "|")]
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


class Step(NamedTuple):
    start: int
    """In milliseconds from the start of its build, as is the end."""
    end: int
    output: str


def logged_steps(tree: Path) -> set[Step]:
    log = tree / LOG_NAME
    rows = (line.split("\t") for line in (os.fsdecode(log.read_bytes()).splitlines() if log.exists() else ()))
    return {Step(int(row[0]), int(row[1]), row[3]) for row in rows if len(row) == 5}
