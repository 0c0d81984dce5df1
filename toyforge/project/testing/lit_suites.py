"""Finds a project's lit suites by their configuration files, whether or not a target runs them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.project import sources
from toyforge.project.cmake_starts import starts_a_project
from toyforge.project.targets import Folder

_CONFIGS = ("lit.cfg.py", "lit.cfg")
_SITE_CONFIGS = ("lit.site.cfg.py", "lit.site.cfg")
_TEST_FOLDER = re.compile(r"(?i)tests?")


@dataclass(frozen=True)
class Suites:
    startable: Sequence[Path] = ()
    """The folders from which lit can start: first those in the tree, then those among the sources."""
    waiting: Sequence[Path] = ()
    """The source folders of those that can start only through a configuration which CMake writes."""


def find_suites(files: Iterable[Path], source: Path, tree: Path, folders: Sequence[Folder]) -> Suites:
    """`files` are the project's own, and `folders` those that CMake has read."""
    in_tree = list(_suites_in(tree))
    built = {each.source for each in folders}
    found = sorted({path.parent for path in files if path.name in (*_CONFIGS, *_SITE_CONFIGS)})
    startable, waiting = [], []
    for suite in found:
        unread = [folder for folder in (suite, *suite.parents) if not (folder in built or folder in source.parents)]
        is_a_subproject = any(starts_a_project(folder) or (folder / ".git").exists() for folder in unread)
        is_nested = any(folder in found for folder in suite.parents)
        if is_a_subproject or is_nested or not _belongs_to(source, suite):
            continue
        if _lacks_its_site_config(suite) or any((folder / "CMakeLists.txt").exists() for folder in unread):
            waiting.append(suite)
        elif not _is_copied(suite, source, tree, in_tree):
            startable.append(suite)
    return Suites([*in_tree, *startable], waiting)


def _suites_in(tree: Path) -> Iterator[Path]:
    for name, inner, _ in os.walk(tree):
        folder = Path(name)
        if _has(folder, _SITE_CONFIGS) or (_has(folder, _CONFIGS) and not _lacks_its_site_config(folder)):
            yield folder
            if folder != tree:  # The suite decides on those within it.
                inner.clear()
        inner[:] = sorted(each for each in inner if _may_hold_suites(folder / each))


def _may_hold_suites(folder: Path) -> bool:
    """Fetched packages, other build trees and the tests' own files have suites that are not the project's."""
    is_a_clone = (folder / ".git").exists()
    return folder.name not in ("CMakeFiles", "_deps", "Output") and not (is_a_clone or sources.is_foreign(folder))


def _belongs_to(source: Path, suite: Path) -> bool:
    """Where CMake starts in a subfolder, the tests may be beside that."""
    beside = (each for each in (suite, *suite.parents) if each.parent in source.parents and each not in source.parents)
    return suite.is_relative_to(source) or any(_TEST_FOLDER.fullmatch(each.name) for each in beside)


def _is_copied(suite: Path, source: Path, tree: Path, in_tree: Sequence[Path]) -> bool:
    twin = tree / os.path.relpath(suite, source)
    return twin in in_tree and _has(twin, _CONFIGS)


def _lacks_its_site_config(suite: Path) -> bool:
    has_a_template = any(suite.glob("lit*site.cfg*"))
    return has_a_template and not _has(suite, _SITE_CONFIGS)


def _has(folder: Path, names: Sequence[str]) -> bool:
    return any((folder / name).exists() for name in names)
