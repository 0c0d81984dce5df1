"""One chapter: its files, and what includes what."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from toyforge.base.errors import GeneratorError
from toyforge.tutorial.generator.catalog import Catalog, Feature, Inventory
from toyforge.tutorial.generator.conditions import Rendering, SourceFile


@dataclass(frozen=True)
class Table:
    """One `.inc` file that the build makes."""

    source: str
    flag: str | None
    """The flag for mlir-tblgen, or None if the source is embedded as a string."""
    output: str
    """As an #include spells it."""


@dataclass(frozen=True)
class Chapter:
    number: int
    catalog: Catalog
    features: dict[str, Feature]
    files: dict[str, Rendering]

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The `.inc` files, by the name under which they are included."""
        tables: list[Table] = []
        for feature in self.features.values():
            for source, outputs in feature.tablegen.items():
                tables += (Table(source, flag, _included_as(source, name)) for name, flag in outputs.items())
            for source in feature.embedded:
                tables.append(Table(source, None, _included_as(source, f"{PurePosixPath(source).name}.inc")))
        return {table.output: table for table in tables}

    @cached_property
    def programs(self) -> dict[str, tuple[str, ...]]:
        return {source: extra for feature in self.features.values() for source, extra in feature.programs.items()}

    @property
    def libraries(self) -> list[str]:
        return sorted({name for feature in self.features.values() for name in feature.libraries})

    @property
    def library_sources(self) -> list[str]:
        return [name for name in self.files if name.endswith(".cpp") and name not in self.programs]

    @property
    def precompiled(self) -> list[str]:
        return [name for name in self.catalog.precompiled if name in self.files]

    @cached_property
    def direct_includes(self) -> dict[str, dict[str, int]]:
        """For each file: what it includes, and on which line."""
        return {name: file.includes for name, file in self.files.items()}

    def includes(self, name: str) -> set[str]:
        """Return all that a file includes, directly or through our own headers."""
        return self._all_includes.get(name, set())

    @cached_property
    def _all_includes(self) -> dict[str, set[str]]:
        return {name: self._follow_includes(name) for name in self.files}

    def _follow_includes(self, name: str) -> set[str]:
        found: set[str] = set()
        pending = [name]
        while pending:
            fresh = self.direct_includes.get(pending.pop(), {}).keys() - found
            found |= fresh
            pending += (f"include/{each}" for each in fresh)
        return found

    def precompiled_for(self, source: str, *others: str) -> str:
        """Return the name of the last precompiled header that has something which the sources need."""
        needed = self.includes(source).union(*map(self.includes, others))
        useful = [header for header in self.precompiled if self.includes(header) & needed]
        return PurePosixPath(useful[-1] if useful else self.precompiled[0]).stem


def render_files(
    sources: Mapping[str, SourceFile], inventory: Inventory, features: Collection[str]
) -> dict[str, Rendering]:
    return {name: sources[name].render(features) for name, owner in inventory.owners.items() if owner in features}


def render_chapters(sources: Mapping[str, SourceFile], catalog: Catalog, inventory: Inventory) -> dict[int, Chapter]:
    chapters = {}
    for number in sorted(catalog.chapters):
        features = catalog.features_of(number)
        chapters[number] = Chapter(number, catalog, features, render_files(sources, inventory, features))
        _check_nothing_later(chapters[number], inventory)
    return chapters


def _included_as(source: str, name: str) -> str:
    """Return how an #include spells the file `name` that is made from `source`."""
    return str(PurePosixPath(source).relative_to("include").with_name(name))


def _check_nothing_later(chapter: Chapter, inventory: Inventory) -> None:
    for name, includes in chapter.direct_includes.items():
        for included, line in includes.items():
            owner = inventory.owners.get(f"include/{included}")
            if owner and owner not in chapter.features:
                raise GeneratorError(
                    f"{chapter.files[name].origin}:{line}: chapter {chapter.number} does not have {included}",
                    f"Put the #include and its uses between `//% if {owner}` and `//% endif`.",
                )
