"""Gives Python what it needs to import a project's own bindings, or the package `mlir`."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from toyforge.project.environment import for_users_commands
from toyforge.project.ninja_graph import GRAPH_NAME, read_edges
from toyforge.project.trees import cached_value
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.parts import kinds
from toyforge.toolchain.parts.supply import Supply

_IMPORTS_MLIR = re.compile(r"(?m)(?:^|[;:])\s*(?:from\s+mlir[\s.]|import\s+(?:[\w.]+\s*,\s*)*mlir\b)")
_PACKAGE_PREFIX = re.compile(r"MLIR_PYTHON_PACKAGE_PREFIX=([\w.]+)\.")


@dataclass(frozen=True)
class PythonSetup:
    interpreter: Path
    import_folders: tuple[Path, ...]

    def applied_to(self, environment: BuildEnvironment) -> BuildEnvironment:
        """The overlay's lit then starts with this interpreter, so that `%python` in a test means it too."""
        folders = [*map(str, self.import_folders), for_users_commands(environment).environment.get("PYTHONPATH")]
        path = os.pathsep.join(filter(None, folders))
        return environment.with_variables({"TOY_LIT_PYTHON": str(self.interpreter), "PYTHONPATH": path})


def builds_bindings(tree: Path) -> bool:
    return bool(_interpreter_of(tree))


def imports_mlir(scripts: Iterable[str]) -> bool:
    return any(map(_IMPORTS_MLIR.search, scripts))


def python_setup(supply: Supply, tree: Path, wants_mlir: bool) -> PythonSetup | None:
    """Return None if neither the project nor the caller has a use for bindings. A project's own `mlir` comes first."""
    own, packages = _interpreter_of(tree), _packages_in(tree)
    # The package is made for one interpreter, and the user may have built the project for another.
    if wants_mlir and "mlir" not in packages and own in (None, supply.python) and kinds.PACKAGE in supply.lacking:
        supply.ensure(kinds.PACKAGE)
        packages["mlir"], own = supply.place_of(kinds.PACKAGE), supply.python
    return PythonSetup(own, tuple(dict.fromkeys(packages.values()))) if own else None


def _interpreter_of(tree: Path) -> Path | None:
    value = cached_value(tree, "TOY_BINDINGS_PYTHON")
    return Path(value) if value else None


def _packages_in(tree: Path) -> dict[str, Path]:
    """Return the folder to import each of the project's packages from. A name may have dots, as in `acme.compiler`."""
    if not builds_bindings(tree):
        return {}
    names = {*_PACKAGE_PREFIX.findall((tree / GRAPH_NAME).read_text("utf-8", "replace")), "mlir"}
    folders = {tree / output.partition("/_mlir_libs/")[0] for output in read_edges(tree) if "/_mlir_libs/" in output}
    pairs = ((name, folder) for name in sorted(names, key=len) for folder in sorted(folders))
    found = {folder: name for name, folder in pairs if folder.match(name.replace(".", "/"))}
    return {name: folder.parents[name.count(".")] for folder, name in found.items()}
