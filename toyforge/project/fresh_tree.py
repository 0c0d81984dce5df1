"""Gives CMake an empty tree, and then brings back only what a fresh clone's tree would come to hold as well."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from toyforge.base import documents
from toyforge.base.file_locks import LOCK_NAME
from toyforge.project import inputs, ninja_graph
from toyforge.project.ninja_graph import GRAPH_NAME, Edge, forget, read_edges
from toyforge.project.trees import LOG_NAME, OWN_FOLDER

_ASIDE = f"{OWN_FOLDER}/earlier"
_CMAKES_OWN = "CMakeFiles"
# FetchContent keeps its downloads in _deps, and brings them up to date by itself.
_STAY = (
    OWN_FOLDER,
    LOCK_NAME,
    LOG_NAME,
    inputs.FILE_NAME,
    ninja_graph.LOG_NAME,
    ".ninja_deps",
    ".cmake",
    ".gitignore",
    "_deps",
)


class Made(documents.Record, frozen=True):
    """What one run of CMake has put into the tree, by paths within it."""

    files: frozenset[bytes] = frozenset()
    outputs: frozenset[bytes] = frozenset()
    """What ninja may make."""
    steps: frozenset[str] = frozenset()
    """A hash of each output with the project's script for it."""

    def names_not_in(self, earlier: "Made") -> set[str]:
        new = (self.files | self.outputs) - (earlier.files | earlier.outputs)
        return {os.fsdecode(path).rpartition("/")[2] for path in new}


@contextmanager
def configured_anew(tree: Path, run_cmake: Callable[[], None], earlier: Made, lost_a_file: bool) -> Iterator[Made]:
    """Run CMake in the emptied tree, and yield what it has made. If it fails, the tree is as it was.

    `lost_a_file` says that one of the project's files has gone, of which a script may have left a copy in the tree.
    Until the block has ended, the next run takes this one for killed, and trusts nothing of it.
    """
    aside = tree / _ASIDE
    if was_killed := aside.exists():
        _remove_all(tree)
    else:
        aside.mkdir(parents=True)
        _move_all(tree, aside)
    try:
        run_cmake()
    except BaseException:
        if not was_killed:
            _remove_all(tree)
            _move_all(aside, tree)
            aside.rmdir()
        raise
    edges = read_edges(tree)
    steps = (documents.fingerprint([os.fsencode(name), os.fsencode(edge.script)]) for name, edge in edges.items())
    made = Made(frozenset(map(os.fsencode, _files(tree))), frozenset(map(os.fsencode, edges)), frozenset(steps))
    # Nobody knows what else a script has written. While all scripts and their inputs are still there, it stays.
    _bring_back(aside, tree, edges, earlier, keeps_all=earlier.steps <= made.steps and not (lost_a_file or was_killed))
    yield made
    shutil.rmtree(aside)


def _bring_back(aside: Path, tree: Path, edges: dict[str, Edge], earlier: Made, keeps_all: bool) -> None:
    written = set(_files(tree))
    has_dropped = False
    for name in list(_files(aside)):
        old, new = aside / name, tree / name
        if name in written:
            # With its time stamp, a file that is the same has nothing built again.
            is_kept = name not in edges and _are_the_same(old, new)
        elif os.fsencode(name) in earlier.files:
            is_kept = False
        else:
            was_an_output = os.fsencode(name) in earlier.outputs
            is_kept = keeps_all or name in edges or (_CMAKES_OWN in Path(name).parts and not was_an_output)
            has_dropped |= not (is_kept or was_an_output)
        if is_kept and not (new.is_dir() or any(map(Path.is_file, new.parents))):
            new.parent.mkdir(parents=True, exist_ok=True)
            old.replace(new)
    again = {edge for name, edge in edges.items() if name in written or (edge.script and has_dropped)}
    forget(tree, {name for name, edge in edges.items() if edge in again and edge is not edges[GRAPH_NAME]})


def _are_the_same(old: Path, new: Path) -> bool:
    if old.is_symlink() or new.is_symlink():
        return False
    return old.stat().st_mode == new.stat().st_mode and filecmp.cmp(old, new, shallow=False)


def _entries(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name not in _STAY]


def _files(folder: Path) -> Iterator[str]:
    """Links and empty folders count as files."""
    pending = _entries(folder)
    while pending:
        if (path := pending.pop()).is_dir() and not path.is_symlink() and (inner := list(path.iterdir())):
            pending += inner
        else:
            yield str(path.relative_to(folder))


def _move_all(source: Path, target: Path) -> None:
    for path in _entries(source):
        path.rename(target / path.name)


def _remove_all(folder: Path) -> None:
    for path in _entries(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
