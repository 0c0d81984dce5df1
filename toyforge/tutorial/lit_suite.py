"""Runs toy/test, the compilers' lit suite."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.project.testing.lit import run_lit
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.selection import Selection
from toyforge.project.variant import Variant
from toyforge.tutorial.generator.catalog import Catalog, load_catalog, take_inventory
from toyforge.tutorial.project import Toy, opt_target, targets_of


def is_in_suite(workspace: Workspace, path: Path) -> bool:
    return path.resolve().is_relative_to((workspace.toy / "test").resolve())


def suite_folder(catalog: Catalog, chapter: int) -> str:
    """Return the folder of a build tree that holds lit's settings for this chapter."""
    return f"test-ch{chapter}" if chapter in catalog.on_request else "test"


def run_suite(workspace: Workspace, selection: Selection, debug: bool) -> TestRun:
    paths = selection.paths
    for path in paths:
        if not is_in_suite(workspace, path):
            raise UsageError(f"{path} is not in toy/test, as other paths are", "Run it with a command of its own.")
    chapter, catalog = _chapter_for(workspace, paths), load_catalog(workspace.toy)
    suite = suite_folder(catalog, chapter)
    with open_environment(workspace) as environment:
        tree = build(
            Toy(workspace, variant=Variant(debug)), environment, [*targets_of([chapter]), opt_target(catalog, chapter)]
        ).tree
        # Through the tree's own folder, lit finds that tree's settings.
        tests = [tree / suite / path.resolve().relative_to((workspace.toy / "test").resolve()) for path in paths]
        return run_lit(environment, workspace.source, tree, tests, replace(selection, paths=()))


def _chapter_for(workspace: Workspace, paths: Sequence[Path]) -> int:
    """A chapter that is built on request is chosen by a path that holds nothing but its tests and later ones."""
    catalog = load_catalog(workspace.toy)
    number_of = {feature: number for number, features in catalog.chapters.items() for feature in features}
    tests = {
        (workspace.toy / name).resolve(): number_of[owner]
        for name, owner in take_inventory(workspace.toy, catalog).tests.items()
    }
    earliest = (
        min((number for test, number in tests.items() if test.is_relative_to(path.resolve())), default=0)
        for path in paths
    )
    return max(catalog.choose(None)[-1], *earliest)
