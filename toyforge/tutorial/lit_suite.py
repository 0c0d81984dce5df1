"""Runs toy/test, the compilers' lit suite."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.testing.lit import run_lit
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.selection import Selection
from toyforge.tutorial.generator.catalog import Catalog, take_inventory
from toyforge.tutorial.targets import compiler_target, opt_target


def is_in_suite(toy: Path, path: Path) -> bool:
    return path.resolve().is_relative_to((toy / "test").resolve())


def suite_folder(catalog: Catalog, chapter: int) -> str:
    """Return the folder of a build tree that holds lit's settings for this chapter."""
    return f"test-ch{chapter}" if chapter in catalog.on_request else "test"


def run_suite(project: Project, toy: Path, catalog: Catalog, selection: Selection) -> TestRun:
    paths = selection.paths
    for path in paths:
        if not is_in_suite(toy, path):
            raise UsageError(f"{path} is not in toy/test, as other paths are", "Run it with a command of its own.")
    chapter = _chapter_for(toy, catalog, paths)
    with open_environment(project) as environment:
        tree = build(project, environment, [compiler_target(chapter), opt_target(catalog, chapter)]).tree
        # Through the tree's own folder, lit finds that tree's settings.
        suite = tree / suite_folder(catalog, chapter)
        tests = [suite / path.resolve().relative_to((toy / "test").resolve()) for path in paths]
        return run_lit(environment, project.source, tree, tests, replace(selection, paths=()))


def _chapter_for(toy: Path, catalog: Catalog, paths: Sequence[Path]) -> int:
    """A chapter that is built on request is chosen by a path that holds nothing but its tests and later ones."""
    number_of = {feature: number for number, features in catalog.chapters.items() for feature in features}
    tests = {(toy / name).resolve(): number_of[owner] for name, owner in take_inventory(toy, catalog).tests.items()}
    earliest = (
        min((number for test, number in tests.items() if test.is_relative_to(path.resolve())), default=0)
        for path in paths
    )
    return max(catalog.choose(None)[-1], *earliest)
