"""toy/chapters.yaml: which features a chapter has, and which files a feature brings."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

import msgspec

from toyforge.base import documents
from toyforge.base.errors import GeneratorError, UsageError, suggest
from toyforge.tutorial.generator.outline import CATALOG_NAME, source_files, test_files

StageKind = Literal["dump", "values", "binary", "varies"]


class Feature(documents.Record, frozen=True):
    summary: str
    files: tuple[str, ...] = ()
    tablegen: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)
    """For each .td file: the names of its outputs, and the mlir-tblgen flag for each."""
    embedded: tuple[str, ...] = ()
    """Files under include/ that C++ includes as a string literal, under their name and `.inc`."""
    libraries: tuple[str, ...] = ()
    programs: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """For each file with a `main`: the libraries that it alone needs."""
    tests: tuple[str, ...] = ()
    """The files of the lit suite that a chapter with this feature passes."""
    stages: dict[str, StageKind] = msgspec.field(default_factory=dict)
    """The values of -emit that it adds, or whose kind it changes."""


class Catalog(documents.Record, frozen=True):
    chapters: dict[int, tuple[str, ...]]
    precompiled: tuple[str, ...]
    features: dict[str, Feature] = msgspec.field(default_factory=dict)
    together: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """Groups of source files that the build of all chapters compiles as one, by name."""
    on_request: tuple[int, ...] = ()
    """The chapters that are built only when they are named."""

    def features_of(self, chapter: int) -> dict[str, Feature]:
        added = (names for number, names in sorted(self.chapters.items()) if number <= chapter)
        return {name: self.features[name] for names in added for name in names}

    def stages_in(self, chapter: int) -> dict[str, StageKind]:
        return {name: kind for feature in self.features_of(chapter).values() for name, kind in feature.stages.items()}

    def choose(self, chapter: int | None) -> tuple[int, ...]:
        """Return the one chapter, if it exists, or all that are built unasked."""
        if chapter is None:
            return tuple(sorted(set(self.chapters) - set(self.on_request)))
        if chapter not in self.chapters:
            first, last = min(self.chapters), max(self.chapters)
            raise UsageError(f"there is no chapter {chapter}", f"The chapters are {first} to {last}.")
        return (chapter,)


def load_catalog(toy: Path) -> Catalog:
    catalog = documents.read(toy / CATALOG_NAME, Catalog)
    for names in catalog.chapters.values():
        for name in set(names) - set(catalog.features):
            raise GeneratorError(f"{toy / CATALOG_NAME}: unknown feature {name}", suggest(name, catalog.features))
    return catalog


@dataclass(frozen=True)
class Inventory:
    owners: dict[str, str]
    """The feature of each source file, by its path in toy/."""
    folders: tuple[Path, ...]
    tests: dict[str, str]
    """The feature of each file of the lit suite."""


def take_inventory(toy: Path, catalog: Catalog) -> Inventory:
    """Give each file of toy/ to its feature, and refuse a file that the build could not take."""
    sources = [str(path.relative_to(toy)) for path in source_files(toy)]
    for source in sources:
        # A file's name becomes the name of a CMake target.
        if odd := re.search(r"[^A-Za-z0-9_./+-]", source):
            raise GeneratorError(
                f"{toy / source} has {odd[0]!a} in its name, which CMake cannot take",
                "If it is a stray copy, move it out of toy/. Otherwise name it with letters, digits and _ . + - alone.",
            )
    owners: dict[str, str] = {}
    for name, feature in catalog.features.items():
        for pattern in (*feature.files, *feature.programs, *feature.tablegen, *feature.embedded):
            matches = [source for source in sources if fnmatchcase(source, pattern)]
            if not matches:
                raise GeneratorError(f"{toy / CATALOG_NAME}: the feature {name} lists {pattern}, which does not exist")
            owners = dict.fromkeys(matches, name) | owners
    for source in sources:
        if source not in owners:
            raise GeneratorError(
                f"{toy / source} belongs to no feature", f"List it under `files` in {toy / CATALOG_NAME}."
            )
        if source.endswith((".h", ".td")) and not source.startswith("include/") and source not in catalog.precompiled:
            raise GeneratorError(
                f"{toy / source} is outside include/", "Only there can each chapter get its own version."
            )
    folders = (toy, *sorted(filter(Path.is_dir, toy.rglob("*"))))
    tests = [str(path.relative_to(toy)) for path in test_files(toy)]
    return Inventory(dict(sorted(owners.items())), folders, _owners_of_tests(tests, catalog))


def _owners_of_tests(tests: list[str], catalog: Catalog) -> dict[str, str]:
    """A test that no feature lists goes to the last feature that is built unasked."""
    owners: dict[str, str] = {}
    for name, feature in catalog.features.items():
        listed = (test for test in tests if any(fnmatchcase(test, pattern) for pattern in feature.tests))
        owners = dict.fromkeys(listed, name) | owners
    last = next(reversed(catalog.features_of(catalog.choose(None)[-1])), "")
    return {test: owners.get(test, last) for test in tests}
