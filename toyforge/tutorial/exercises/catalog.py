"""Which exercises there are, and what the folder of each one holds."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.base.errors import UsageError, suggest
from toyforge.base.text import read_text

_FILE_NAME = "exercise.yaml"


class _Description(documents.Record, frozen=True):
    chapter: int
    teaches: str
    compiler: int | None = None
    seconds: Annotated[int, msgspec.Meta(ge=1)] = 30


@dataclass(frozen=True)
class Exercise:
    folder: Path
    chapter: int
    """The chapter that it follows."""
    teaches: str
    compiler: int
    """The chapter whose compiler is `toyc` in its tests."""
    seconds: int
    """The time limit of each test."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def tests(self) -> Path:
        return self.folder / "tests"

    def test_files(self) -> list[Path]:
        return [path for path in self.tests.rglob("[!.]*") if path.suffix.lower() in (".toy", ".mlir")]

    def task(self) -> str:
        return self._read("task.md")

    def hints(self) -> list[str]:
        """Return each hint with its title, from the gentlest on."""
        return [hint.strip() for hint in re.split(r"(?m)^## ", self._read("hints.md"))[1:]]

    def solution(self) -> str:
        return self._read("solution.patch")

    def _read(self, name: str) -> str:
        return read_text(self.folder / name)


def list_exercises(data: Path) -> list[Exercise]:
    """Return them by chapter, and within one by name."""
    exercises = []
    for path in (data / "exercises").glob(f"*/{_FILE_NAME}"):
        about = documents.read(path, _Description)
        compiler = about.compiler or about.chapter
        exercises.append(Exercise(path.parent, about.chapter, about.teaches, compiler, about.seconds))
    if not exercises:
        raise UsageError(f"{data / 'exercises'} holds no exercise")
    return sorted(exercises, key=lambda exercise: (exercise.chapter, exercise.name))


def find_exercise(data: Path, name: str) -> Exercise:
    by_name = {exercise.name: exercise for exercise in list_exercises(data)}
    if name not in by_name:
        raise UsageError(f"there is no exercise {name}", suggest(name, by_name))
    return by_name[name]
