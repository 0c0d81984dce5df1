"""Reads toy/, and gives each chapter as a readable project."""

import re
from collections.abc import Collection
from pathlib import Path

from toyforge.base.text import read_text
from toyforge.tutorial.generator.catalog import load_catalog, take_inventory
from toyforge.tutorial.generator.chapter import render_chapters, render_files
from toyforge.tutorial.generator.conditions import SourceFile
from toyforge.tutorial.generator.outline import CATALOG_NAME
from toyforge.tutorial.generator.output import GeneratedFile, write_tree
from toyforge.tutorial.generator.standalone import project_files


class Generator:
    """All chapters of one toy/, as it was when this was made."""

    def __init__(self, toy: Path) -> None:
        self.toy = toy
        self.catalog = load_catalog(toy)
        self.inventory = take_inventory(toy, self.catalog)
        self._sources = {name: SourceFile(toy / name, self.catalog.features) for name in self.inventory.owners}
        self.chapters = render_chapters(self._sources, self.catalog, self.inventory)

    def texts_with(self, features: Collection[str]) -> dict[str, str]:
        """Return the source files, by name, of a compiler that has just these features."""
        return {
            name: file.for_reading() for name, file in render_files(self._sources, self.inventory, features).items()
        }

    def project(self, number: int, compiler_name: str | None = None, python: bool = False) -> dict[str, GeneratedFile]:
        """Return a chapter as a CMake project that stands on its own. With `python`, it expects a folder python/."""
        chapter = self.chapters[number]
        # These serve the build of all chapters at once.
        left_out = ("cmake/Toy.cmake", "cmake/RunTableGen.cmake", *self.catalog.precompiled)
        sources = {name: file for name, file in chapter.files.items() if not name.startswith(left_out)}
        files = {name: GeneratedFile(file.for_reading(), file.origin) for name, file in sources.items()}
        compiler = compiler_name or f"toyc-ch{number}"
        for name, owner in self.inventory.tests.items():
            if owner in chapter.features:
                text = read_text(self.toy / name, errors="surrogateescape")
                files[name] = GeneratedFile(re.sub(r"\btoyc\b", compiler, text), self.toy / name)
        around = project_files(chapter, compiler, python)
        return files | {name: GeneratedFile(text, self.toy / CATALOG_NAME) for name, text in around.items()}

    def write_project(self, number: int, output: Path) -> list[Path]:
        """Write `output`/chapterN, and return its files."""
        files = self.project(number)
        write_tree(output / f"chapter{number}", files)
        return [output / f"chapter{number}" / name for name in files]
