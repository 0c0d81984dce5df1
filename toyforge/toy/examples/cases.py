"""Which runs there are: each example, in each chapter and stage that applies, with and without -opt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.project.driver import stage_flags
from toyforge.toy.generator.catalog import Catalog
from toyforge.toy.stages import FEATURE_OF_OPT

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


def examples_folder(workspace: Workspace) -> Path:
    own = workspace.root / "examples"
    return own if any(own.glob("*.toy")) else workspace.data / "examples"


def find_cases(folder: Path, catalog: Catalog, chapters: Sequence[int]) -> list[Case]:
    cases = [
        Case(example, chapter, stage, optimize)
        for example in sorted(folder.glob("[!.]*.toy"))
        for chapter in chapters
        if chapter >= _first_chapter(example, catalog)
        for stage, kind in catalog.stages_in(chapter).items()
        for optimize in (False, True)
        if kind in ("dump", "values")
        and not (optimize and (stage == "ast" or FEATURE_OF_OPT not in catalog.features_of(chapter)))
    ]
    if not cases:
        raise UsageError(f"{folder} holds no example for these chapters")
    return cases


def _first_chapter(example: Path, catalog: Catalog) -> int:
    if not (found := _FROM_CHAPTER.search(example.read_text(encoding="utf-8-sig", errors="replace"))):
        return min(catalog.chapters)
    if int(found[1]) not in catalog.chapters:
        raise UsageError(f"{example} says `{found[0]}`, and there is no such chapter")
    return int(found[1])
