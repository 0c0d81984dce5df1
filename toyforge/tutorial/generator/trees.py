"""The generator's two products: a readable project for each chapter, and the files that the shared build needs."""

import re
from collections.abc import Collection
from pathlib import Path

from toyforge.base.documents import fingerprint
from toyforge.base.files import replacing, write_if_changed
from toyforge.base.text import read_text
from toyforge.tutorial.generator import catalog, outline
from toyforge.tutorial.generator.chapter import render_chapters, render_files
from toyforge.tutorial.generator.conditions import SourceFile
from toyforge.tutorial.generator.output import GeneratedFile, write_tree
from toyforge.tutorial.generator.rendering import render_template as render_template
from toyforge.tutorial.generator.sharing import Unit, share
from toyforge.tutorial.generator.standalone import COMPILER, project_files


class Generator:
    def __init__(self, toy: Path) -> None:
        self.toy = toy
        self.catalog = catalog.load_catalog(toy)
        self.inventory = catalog.take_inventory(toy, self.catalog)
        earlier = {name: feature.earlier for name, feature in self.catalog.features.items()}
        self._sources = {name: SourceFile(toy / name, self.catalog.features, earlier) for name in self.inventory.owners}
        self.chapters = render_chapters(self._sources, self.catalog, self.inventory)

    def texts_with(self, features: Collection[str]) -> dict[str, str]:
        return {
            name: file.for_reading() for name, file in render_files(self._sources, self.inventory, features).items()
        }

    def project(self, number: int, compiler_name: str | None = None) -> dict[str, GeneratedFile]:
        """Return a chapter as a CMake project that stands on its own."""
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
        around = project_files(chapter, compiler)
        return files | {name: GeneratedFile(text, self.toy / catalog.FILE_NAME) for name, text in around.items()}

    def write_project(self, number: int, output: Path) -> list[Path]:
        """Write `output`/chapterN, and return its files."""
        files = self.project(number)
        write_tree(output / f"chapter{number}", files)
        return [output / f"chapter{number}" / name for name in files]

    def write_for_build(self, readable: Path, folder: Path) -> None:
        """Write both the readable chapters and what CMake compiles."""
        self.write_readable(readable, folder)
        self.write_targets(folder)

    def write_readable(self, readable: Path, folder: Path) -> None:
        """Write all projects under `readable`, and under `folder` what tells ninja when to do so again."""
        written = [path for number in self.chapters for path in self.write_project(number, readable)]
        tests = [self.toy / name for name in self.inventory.tests]
        self._write_inputs(folder / "readable.d", folder / "readable.stamp", [*written, *tests])
        (folder / "readable.stamp").touch()

    def write_targets(self, folder: Path) -> None:
        """Write what CMake compiles, and how."""
        # A file of which a chapter keeps every line is compiled where it stands, in toy/.
        variants = {
            f"chapter{number}/{name}": GeneratedFile(file.for_compiling(folder.parent), file.origin)
            for number, chapter in self.chapters.items()
            for name, file in chapter.files.items()
            if file.differences
        }
        write_tree(folder / "variants", variants)
        write_if_changed(folder / "targets.cmake", self._targets().encode())
        written = [folder / "variants" / name for name in variants]
        self._write_inputs(folder / "inputs.d", folder / "targets.cmake", written)

    def _write_inputs(self, depfile: Path, output: Path, written: list[Path]) -> None:
        """A folder's time stamp tells of a new file in it, and a written file's of an edit that must be refused."""
        inputs = [self.toy / catalog.FILE_NAME, *(self.toy / name for name in self.inventory.owners)]
        inputs += [*self.inventory.folders, *outline.generator_files(), *written]
        # Ninja stops at a missing file that a compile names, before the generator can drop that compile. Under
        # another name, a missing file only means that the generator must run.
        for real in (self.toy, depfile.parent / "variants"):
            alias = depfile.parent / "aliases" / real.name
            if not (alias.is_symlink() and alias.readlink() == real):
                with replacing(alias) as draft:
                    draft.symlink_to(real)
            inputs = [alias / path.relative_to(real) if path.is_relative_to(real) else path for path in inputs]
        write_if_changed(depfile, f"{_for_make(output)}: {' '.join(map(_for_make, inputs))}\n".encode())

    def _targets(self) -> str:
        def path_of(name: str, number: int) -> str:
            is_variant = self.chapters[number].files[name].differences
            return f"${{variants}}/chapter{number}/{name}" if is_variant else f"${{TOY_SOURCE}}/{name}"

        def variants_read(number: int, *sources: str) -> str:
            """A new variant hides the header that ninja and ccache know, so the command must change with it."""
            chapter = self.chapters[number]
            read = {*sources, *(f"include/{name}" for source in sources for name in chapter.includes(source))}
            names = [name for name in sorted(read) if name in chapter.files and chapter.files[name].differences]
            return f" FLAGS -DTOY_VARIANTS_{fingerprint(names)[:8]}" if names else ""

        by_chapter = share(self.chapters)
        units = dict.fromkeys(unit for each in by_chapter.values() for unit in each.values())
        last = self.chapters[max(self.chapters)]
        # These are never built. They tell editors how to read each file of a group.
        singles = share(self.chapters, in_groups=False)[last.number]
        units |= {singles[source]: None for source, unit in by_chapter[last.number].items() if unit.group}
        return render_template(
            "targets.cmake",
            chapters=self.chapters,
            last=last,
            usual=self.catalog.choose(None)[-1],
            records=[name for name in last.files if name.endswith(".td")],
            by_chapter=by_chapter,
            units=sorted(units, key=self._start_order),
            tables=dict.fromkeys(table for unit in units for table in unit.tables),
            path_of=path_of,
            variants_read=variants_read,
            compiler=COMPILER,
            has_tests=bool(self.inventory.tests),
        )

    def _start_order(self, unit: Unit) -> int:
        """Ninja starts jobs in the order of their targets. Groups, and then later features, take the longest."""
        if unit.group:
            return -len(self.catalog.features)
        return -list(self.catalog.features).index(self.inventory.owners[unit.source])


def _for_make(path: Path) -> str:
    return str(path).replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")
