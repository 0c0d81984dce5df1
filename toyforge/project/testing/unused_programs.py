"""Learns which programs and libraries the chosen tests do not use, so that their next run need not link them."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import ToyforgeError
from toyforge.project.opened_files import opened_during
from toyforge.project.targets import read_targets
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.selection import Selection
from toyforge.project.trees import OWN_FOLDER

_FILE = f"{OWN_FOLDER}/unused.json"
_LINKED_KINDS = ("EXECUTABLE", "MODULE_LIBRARY", "SHARED_LIBRARY")
_SELECTIONS_KEPT = 50


class _Unused(documents.Record, frozen=True):
    by_selection: dict[str, list[str]]
    """The files, as ninja names them, that no process opened while those tests last ran."""


class UnusedPrograms:
    def __init__(self, tree: Path, selection: Selection) -> None:
        self._tree = tree
        self._key = documents.fingerprint([*map(os.fsencode, selection.paths), selection.pattern, selection.words])

    def as_last_seen(self) -> list[str]:
        return self._read().get(self._key, [])

    def watch(self, run: Callable[[], TestRun], outdated: Collection[str]) -> TestRun | None:
        """Return the result of `run`, or None if it has opened an outdated file. Even its error then proves nothing."""
        linked = {each.file for each in read_targets(self._tree).values() if each.kind in _LINKED_KINDS}
        files = {self._tree / name: name for name in (*linked, *outdated)}
        outcomes: list[TestRun | ToyforgeError] = []

        def attempt() -> None:
            try:
                outcomes.append(run())
            except ToyforgeError as error:
                outcomes.append(error)

        opened = {files[path] for path in opened_during(attempt, files)}
        # Where the kernel has reported nothing, it may be unable to.
        self._write(sorted(linked - opened) if opened else [])
        if not opened.isdisjoint(outdated):
            return None
        if isinstance(outcomes[0], ToyforgeError):
            raise outcomes[0]
        return outcomes[0]

    def _read(self) -> dict[str, list[str]]:
        stored = documents.read_or_none(self._tree / _FILE, _Unused)
        return stored.by_selection if stored else {}

    def _write(self, names: list[str]) -> None:
        others = [entry for entry in self._read().items() if entry[0] != self._key]
        documents.write_json(self._tree / _FILE, _Unused(dict([*others, (self._key, names)][-_SELECTIONS_KEPT:])))
