"""Runs toy/test, the compilers' lit suite, on the last chapter."""

from collections.abc import Sequence
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.toy.generator.catalog import load_catalog
from toyforge.toy.project import Toy, targets_of


def is_in_suite(workspace: Workspace, path: Path) -> bool:
    return path.resolve().is_relative_to((workspace.toy / "test").resolve())


def run_suite(workspace: Workspace, paths: Sequence[Path], lit_options: Sequence[str], debug: bool) -> int:
    """Return lit's exit status."""
    for path in paths:
        if not is_in_suite(workspace, path):
            raise UsageError(f"{path} is not in toy/test, as other paths are", "Run it with a command of its own.")
        if not path.exists():
            raise UsageError(f"there is no test {path}")
    last = max(load_catalog(workspace.toy).chapters)
    with open_environment(workspace) as environment:
        tree = build(Toy(workspace), environment, targets_of([last], ["toy-opt"]), debug).tree
        # Through the tree's own folder, lit finds that tree's settings.
        tests = [tree / path.resolve().relative_to(workspace.toy.resolve()) for path in paths]
        lit = environment.command(
            environment.overlay / "bin/lit", "--verbose", f"--workers={workspace.jobs}", *lit_options, *tests
        )
        return environment.executor.attach(lit)
