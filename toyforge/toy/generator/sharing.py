"""Finds the compiles that are the same in several chapters, so that each is done once."""

from collections.abc import Hashable
from dataclasses import dataclass

from toyforge.toy.generator.chapter import Chapter, Table


@dataclass(frozen=True)
class SharedTable:
    table: Table
    chapter: int
    """The last chapter that shares it, whose version of the files is used."""

    @property
    def folder(self) -> str:
        return f"{self.table.output.removeprefix('toy/').replace('/', '.')}-ch{self.chapter}"


@dataclass(frozen=True)
class Unit:
    source: str
    chapter: int
    """The last chapter that shares it, whose version of the files is used."""
    precompiled: str
    tables: tuple[SharedTable, ...]

    @property
    def name(self) -> str:
        return f"{self.source.removeprefix('lib/').removesuffix('.cpp').replace('/', '.')}-ch{self.chapter}"


def share(chapters: dict[int, Chapter]) -> dict[int, dict[str, Unit]]:
    """Return, for each chapter and source file, the compile that serves it.

    Two chapters share one if they keep the same lines of the file and of all that it includes. The text of the lines
    plays no part, so an ordinary edit leaves the result as it was, and CMake has no need to run.
    """
    tables: dict[Hashable, SharedTable] = {}
    units: dict[Hashable, Unit] = {}
    result: dict[int, dict[str, Unit]] = {}
    for number, chapter in sorted(chapters.items(), reverse=True):
        own_tables = {
            output: tables.setdefault((table, _version(chapter, table.source)), SharedTable(table, number))
            for output, table in chapter.tables.items()
        }
        result[number] = {}
        for source in (*chapter.library_sources, *chapter.programs):
            used = tuple(own_tables[name] for name in sorted(chapter.includes(source)) if name in own_tables)
            unit = Unit(source, number, chapter.precompiled_for(source), used)
            result[number][source] = units.setdefault((_version(chapter, source), unit.precompiled, used), unit)
    return dict(sorted(result.items()))


def _version(chapter: Chapter, name: str) -> Hashable:
    included = {f"include/{each}" for each in chapter.includes(name)}
    return name, frozenset((each, chapter.files[each].dropped) for each in {name, *included} if each in chapter.files)
