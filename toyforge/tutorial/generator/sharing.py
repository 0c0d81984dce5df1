"""Finds the compiles that are the same in several chapters, so that each is done once."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from toyforge.tutorial.generator.chapter import Chapter, Table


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
    group: str = ""
    others: tuple[str, ...] = ()
    """The sources of a group that follow the first."""

    @property
    def sources(self) -> tuple[str, ...]:
        return self.source, *self.others

    @property
    def name(self) -> str:
        stem = self.group or self.source.removeprefix("lib/").removesuffix(".cpp").replace("/", ".")
        return f"{stem}-ch{self.chapter}"


def share(chapters: dict[int, Chapter], in_groups: bool = True) -> dict[int, dict[str, Unit]]:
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
        for group, sources in _compiles(chapter, chapter.catalog.together if in_groups else {}):
            included = sorted({name for source in sources for name in chapter.includes(source)})
            used = tuple(own_tables[name] for name in included if name in own_tables)
            unit = Unit(sources[0], number, chapter.precompiled_for(*sources), used, group, sources[1:])
            versions = tuple(_version(chapter, source) for source in sources)
            result[number] |= dict.fromkeys(sources, units.setdefault((versions, unit.precompiled, used), unit))
    return dict(sorted(result.items()))


def _compiles(chapter: Chapter, groups: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the sources of each compile, with the name of their group if they are one."""
    alone = [*chapter.library_sources, *chapter.programs]
    for group, listed in groups.items():
        if members := tuple(source for source in alone if source in listed):
            alone = [source for source in alone if source not in members]
            yield group, members
    yield from (("", (source,)) for source in alone)


def _version(chapter: Chapter, name: str) -> Hashable:
    included = {f"include/{each}" for each in chapter.includes(name)}
    return name, frozenset(
        (each, chapter.files[each].differences) for each in {name, *included} if each in chapter.files
    )
