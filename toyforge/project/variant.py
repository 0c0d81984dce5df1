"""The ways in which one project can be built. llvm/variants/ has their options for the compiler."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError, suggest

SUFFIX_PATTERN = "(-debug)?(-asan)?(-tsan)?(-ubsan)?(-coverage)?"

_SANITIZERS = {"address": "asan", "thread": "tsan", "undefined": "ubsan"}
_SUPPORT_FOLDER = "toyforge-support"
_GENERATED_INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*["<]((?!mlir/IR/|llvm/)[\w/.+-]+\.inc)[">]')


@dataclass(frozen=True)
class Variant:
    """Each variant has a build tree of its own, so that switching back compiles nothing."""

    debug: bool = False
    sanitizers: tuple[str, ...] = ()
    coverage: bool = False

    @property
    def tree_suffix(self) -> str:
        names = ["debug"] * self.debug + [_SANITIZERS[each] for each in self.sanitizers] + ["coverage"] * self.coverage
        return "".join(f"-{name}" for name in names)

    def cmake_options(self, llvm_data: Path, source_texts: Iterable[str]) -> list[str]:
        """These go last. The texts are only read for coverage."""
        if self == Variant():
            return []
        values = {"DEBUG": "ON" * self.debug, "SANITIZERS": ",".join(self.sanitizers), "COVERAGE": "ON" * self.coverage}
        if self.coverage:
            values["GENERATED"] = ";".join(
                sorted({name for text in source_texts for name in _GENERATED_INCLUDE.findall(text)})
            )
        options = [f"-DTOY_VARIANT_{name}={value}" for name, value in values.items() if value]
        return [*options, "-C", str(llvm_data / "variants/Load.cmake")]

    def files_read(self, llvm_data: Path) -> list[Path]:
        return [] if self == Variant() else sorted((llvm_data / "variants").glob("*.*"))

    def run_variables(self, tree: Path, users: dict[str, str]) -> dict[str, str]:
        """Return what the built programs need in their environment. `users` are the variables that they get anyway."""
        if self.coverage:
            return {"LLVM_PROFILE_FILE": str(counts_folder(tree) / "%4m.profraw")}
        if not self.sanitizers:
            return {}
        added = {"LD_PRELOAD": "libtoyforge-preload.so", "LD_LIBRARY_PATH": str(tree / _SUPPORT_FOLDER)}
        return {name: os.pathsep.join(filter(None, (value, users.get(name)))) for name, value in added.items()}


def sanitizers_in(text: str | None) -> tuple[str, ...]:
    names = sorted({name.strip().lower() for name in (text or "").split(",")} - {""})
    for name in set(names) - set(_SANITIZERS):
        raise UsageError(f"--sanitize has no `{name}`", suggest(name, _SANITIZERS))
    if text and not names:
        raise UsageError("--sanitize needs a name", suggest("", _SANITIZERS))
    if {"address", "thread"} <= set(names):
        raise UsageError("one program cannot have both sanitizers, address and thread", "Run with each in turn.")
    return tuple(names)


def counts_folder(tree: Path) -> Path:
    """Where the programs of a coverage build write, as llvm/variants/Variant.cmake tells them."""
    return tree / ".toyforge/counts"
