"""Tells the user when tests have failed for what the toolchain lacks, and not for the project's code."""

import re

from toyforge.base import console
from toyforge.project.testing.results import TestRun
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.parts.kinds import TOOLS
from toyforge.toolchain.parts.supply import Supply

_ABSENT_TOOL = re.compile(r"\b(mlir-(?:opt|translate|(?:cpu-)?runner))'?: (?:No such file|(?:command )?not found)")
_RUNS_CLANG = re.compile(r"\bclang(?:\+\+)?['\"]? .*(?:-emit-llvm|-flto|-fpass-plugin|-load)")
_REMEDY = "`--toolchain PREFIX` takes any other install"


def warn_of_gaps(result: TestRun, toolchain: Toolchain, supply: Supply) -> None:
    said = "\n".join(case.output for case in result.failures)
    not_found = sorted(set(_ABSENT_TOOL.findall(said)))
    if absent := [name for name in not_found if not (toolchain.prefix / "bin" / name).exists()]:
        cause = f"tests have failed because {toolchain} has no {', '.join(absent)}"
        if supply.is_pending(TOOLS):
            console.warn(f"{cause} yet; run `toyforge toolchain-install --part {TOOLS.name}`")
        elif TOOLS not in supply.lacking:
            console.warn(f"{cause}; {_REMEDY}")
    clangs = {folder.name.split(".")[0] for folder in toolchain.prefix.glob("lib/clang/*/")}
    if _RUNS_CLANG.search(said) and clangs and toolchain.manifest.version.split(".")[0] not in clangs:
        console.warn(f"{toolchain} has clang {max(clangs)}, whose IR and plugins are those of another LLVM; {_REMEDY}")
