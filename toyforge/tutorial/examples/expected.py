"""Expected output on disk. examples/NAME/STAGE.chN.* holds from chapter N until the next such file."""

import re
from collections.abc import Mapping
from pathlib import Path

from toyforge.base.files import write_if_changed
from toyforge.base.text import read_text
from toyforge.tutorial.examples.cases import VALUES_STAGE, Case


def path_for(case: Case, chapter: int | str) -> Path:
    folder = case.example.with_suffix("")
    # -opt never changes what a program prints, so one file serves both.
    if case.stage == VALUES_STAGE:
        return folder / f"values.ch{chapter}.txt"
    return folder / f"{case.stage}{'-opt' * case.optimize}.ch{chapter}.check"


def _files_by_first_chapter(case: Case) -> dict[int, Path]:
    pattern = path_for(case, "*")
    matches = ((re.search(r"\.ch(\d+)\.\w+$", path.name), path) for path in pattern.parent.glob(pattern.name))
    return {int(found[1]): path for found, path in matches if found}


def file_in_force(case: Case, chapter: int) -> Path | None:
    """Return the file that holds for this example and stage in `chapter`, if there is one."""
    files = _files_by_first_chapter(case)
    earlier = [first for first in files if first <= chapter]
    return files[max(earlier)] if earlier else None


def read(path: Path) -> str:
    return read_text(path, errors="replace")


def store(case: Case, text_by_chapter: Mapping[int, str]) -> list[Path]:
    """Keep one file for each chapter where the text changes. Return the files written or removed."""
    changed = []
    previous = None
    for chapter, text in sorted(text_by_chapter.items()):
        path = path_for(case, chapter)
        if text == previous and path.exists():
            path.unlink()
            changed.append(path)
        elif text != previous and not (path.exists() and read(path) == text):
            write_if_changed(path, text.encode())
            changed.append(path)
        previous = text
    return changed
