"""Finds the dialects' operations and the passes that no test has reached, from the functions that have run."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from toyforge.base.file_locks import temporary_folder
from toyforge.project.coverage.counts import FileCounts, tool_output
from toyforge.project.ninja_graph import read_edges
from toyforge.project.sources import text_of
from toyforge.project.trees import OWN_FOLDER
from toyforge.toolchain.environment import BuildEnvironment

_TELLING = re.compile(r"verifyInvariantsImpl|5buildE|5parseE|runOnOperation|11getArgumentE")
_LITERAL = r'\(\) \{\s*return ::llvm::StringLiteral\("([^"]*)"\)'
_OPERATION = re.compile(rf"(?s)getOperationName{_LITERAL}.*?MLIR_DECLARE_EXPLICIT_TYPE_ID\(:*([\w:]+)\)")
_PASS_BASE = re.compile(rf"(?s)class (\w+) : public ::mlir::\w*Pass<.*?getArgumentName{_LITERAL}")


def unreached(
    environment: BuildEnvironment, tree: Path, counts: Mapping[Path, FileCounts], own: Iterable[Path]
) -> tuple[list[str], list[str]]:
    """Return the operations, and then the passes. A pass that TableGen does not know is named by its class."""
    everywhere, in_own_files = (
        _calls(environment, tree, counts.values()),
        _calls(environment, tree, map(counts.__getitem__, own)),
    )
    generated = "\n".join(text_of(tree / name) for name in read_edges(tree) if name.endswith(".inc"))

    occurred = Counter[str]()
    for function, count in everywhere.items():
        if method := re.match(r"([\w:]+)::(verifyInvariantsImpl|build|parse)\(", function):
            occurred[method[1]] += count
    operations = {name for name, owner in _OPERATION.findall(generated) if owner in occurred and not occurred[owner]}

    flags = dict(_PASS_BASE.findall(generated))
    derived = (re.search(r"(\w+)<(.*)>::getArgument\(", function) for function in everywhere)
    flag_of = {found[2]: flags[found[1]] for found in derived if found and found[1] in flags}
    runs = {
        name.removesuffix("::runOnOperation()"): n
        for name, n in in_own_files.items()
        if name.endswith("::runOnOperation()")
    }
    passes = {flag_of.get(owner) or re.sub(r"^[^<]*::", "", owner) for owner, count in runs.items() if not count}
    return sorted(operations), sorted(passes)


def _calls(environment: BuildEnvironment, tree: Path, files: Iterable[FileCounts]) -> dict[str, int]:
    """Return how often each function that may tell something has run, by its name in C++."""
    calls = Counter[str]()
    for (_, name), count in (pair for each in files for pair in each.functions.items()):
        if _TELLING.search(name):
            calls[name] += count
    if not calls:
        return {}
    with temporary_folder(tree / OWN_FOLDER, "scratch-") as scratch:
        readable = tool_output(environment, scratch, "llvm-cxxfilt", "--no-strip-underscore", list(calls)).splitlines()
    return dict(zip(readable, calls.values(), strict=True))
