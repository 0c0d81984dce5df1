"""The build statements of the build.ninja that CMake wrote, with the commands of the custom ones."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_STATEMENT = re.compile(r"(?m)^build ((?:\$.|[^$:\n])+): (\S+)(.*)\n((?:  .*\n)*)")
_COMMAND = re.compile(r"(?m)^  COMMAND = (.*)")
_ESCAPE = re.compile(r"\$(?:\{cmake_ninja_workdir\}|(.))")
_WORD = re.compile(r"(?:\$.|[^$ ])+")


@dataclass(frozen=True, eq=False)
class Edge:
    output: str
    """The first of its outputs."""
    inputs: tuple[str, ...]
    """Also those that only have to come first."""
    command: str
    """Empty unless it is a custom command."""
    compiles: bool
    """Whether it is a compile, a link or another of CMake's own rules."""


def read_edges(tree: Path) -> dict[str, Edge]:
    """Return the edge that makes each output."""

    def unescaped(text: str) -> str:
        return _ESCAPE.sub(lambda found: found[1] or f"{tree}/", text)

    def names(text: str) -> tuple[str, ...]:
        words = map(unescaped, _WORD.findall(text)) if "$" in text else text.split(" ")
        return tuple(word for word in words if word not in ("", "|", "||"))

    edges: dict[str, Edge] = {}
    for outputs, rule, inputs, variables in _STATEMENT.findall(os.fsdecode((tree / "build.ninja").read_bytes())):
        command = _COMMAND.search(variables) if rule == "CUSTOM_COMMAND" else None
        made = names(outputs)
        compiles = rule not in ("phony", "CUSTOM_COMMAND")
        edges |= dict.fromkeys(made, Edge(made[0], names(inputs), unescaped(command[1]) if command else "", compiles))
    return edges
