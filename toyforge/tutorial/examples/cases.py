"""Which runs there are: each example, in each chapter and stage that applies, with and without -opt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.base.files import files_ending_in
from toyforge.base.text import read_text
from toyforge.project.driver import stage_flags
from toyforge.tutorial.generator.catalog import Catalog
from toyforge.tutorial.stages import has_opt

VALUES_STAGE = "jit"
_FROM_CHAPTER = re.compile(r"(?m)^#\s*from-chapter:\s*(\d+)")


@dataclass(frozen=True)
class Case:
    example: Path
    chapter: int
    stage: str
    optimize: bool

    @property
    def flags(self) -> list[str]:
        return stage_flags(self.stage, self.optimize)

    @property
    def name(self) -> str:
        return f"{self.example.stem} chapter {self.chapter} {' '.join(self.flags)}"


def examples_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in files_ending_in(folder, ".toy")}


def find_cases(folder: Path, catalog: Catalog, chapters: Sequence[int], names: Sequence[str] = ()) -> list[Case]:
    """Return the cases of the named examples, or without names of them all."""
    examples = examples_in(folder)
    cases = []
    for example in dict.fromkeys(_named(name, examples) for name in names) or examples.values():
        own = _cases_of(example, catalog, chapters)
        if names and not own:
            first = _cases_of(example, catalog, sorted(catalog.chapters))[0].chapter
            raise UsageError(f"the example {example.stem} is checked only from chapter {first} on")
        cases += own
    if not cases:
        raise UsageError(f"{folder} holds no example for these chapters")
    return cases


def _named(name: str, examples: dict[str, Path]) -> Path:
    """Find an example by its name, with or without .toy, or by its path."""
    for stem, path in examples.items():
        if name in (stem, path.name) or Path(name).resolve() == path.resolve():
            return path
    raise UsageError(f"there is no example {name}", suggest(name, examples))


def _cases_of(example: Path, catalog: Catalog, chapters: Sequence[int]) -> list[Case]:
    kinds = ("values",) if _expects_values_only(example) else ("dump", "values")
    return [
        Case(example, chapter, stage, optimize)
        for chapter in chapters
        if chapter >= _first_chapter(example, catalog)
        for stage, kind in catalog.stages_in(chapter).items()
        for optimize in (False, True)
        if kind in kinds and not (optimize and (stage == "ast" or not has_opt(catalog, chapter)))
    ]


def _expects_values_only(example: Path) -> bool:
    """Such an example holds for any compiler that prints the right values, whatever its IR looks like."""
    expected = example.with_suffix("")
    return any(expected.glob("values.ch*.txt")) and not any(expected.glob("[!.]*.check"))


def _first_chapter(example: Path, catalog: Catalog) -> int:
    if not (found := _FROM_CHAPTER.search(read_text(example, errors="replace"))):
        return min(catalog.chapters)
    if int(found[1]) not in catalog.chapters:
        raise UsageError(f"{example} says `{found[0]}`, and there is no such chapter")
    return int(found[1])
