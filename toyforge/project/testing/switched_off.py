"""Finds the folders of tests that a project's CMake code adds only under a condition which did not hold."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.project.targets import Folder

_COMMAND = re.compile(r"(?im)^[ \t]*(if|elseif|else|endif|add_subdirectory)[ \t]*\(((?:[^()]|\([^()]*\))*)\)")
_ONE_SWITCH = re.compile(r"(?:\$\{)?(\w+)\}?")


@dataclass(frozen=True)
class SwitchedOff:
    folder: Path
    condition: str
    place: str
    """The file and the line of the condition."""
    option: str | None
    """The variable that a user can turn on, if that is all the condition asks."""


def switched_off_tests(folders: Sequence[Folder]) -> list[SwitchedOff]:
    """`folders` are those that CMake has read."""
    read = {each.source for each in folders}
    found = (each for folder in sorted(read) for each in _conditional_folders(folder / "CMakeLists.txt"))
    return [each for each in found if "test" in each.folder.name.lower() and each.folder not in read]


def _conditional_folders(lists: Path) -> Iterator[SwitchedOff]:
    text = lists.read_bytes().decode(errors="replace") if lists.is_file() else ""
    conditions: list[re.Match[str]] = []
    for command in _COMMAND.finditer(text):
        name, words = command[1].lower(), command[2].split()
        if name in ("elseif", "else", "endif") and conditions:
            conditions.pop()
        if name in ("if", "elseif", "else"):
            conditions.append(command)
        if name == "add_subdirectory" and words and conditions and conditions[-1][1].lower() != "else":
            folder = Path(os.path.normpath(lists.parent / words[0].strip('"')))
            condition, line = " ".join(conditions[-1][2].split()), text.count("\n", 0, conditions[-1].start()) + 1
            if (folder / "CMakeLists.txt").is_file():
                yield SwitchedOff(folder, condition, f"{lists}:{line}", _option_in(condition, text))


def _option_in(condition: str, text: str) -> str | None:
    """A variable that the file itself sets would hide the user's."""
    switch = _ONE_SWITCH.fullmatch(condition)
    is_set = switch and re.search(rf"(?i)\bset\s*\(\s*{switch[1]}\s(?![^)]*\bCACHE\b)", text)
    return switch[1] if switch and not is_set else None
