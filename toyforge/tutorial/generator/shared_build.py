"""Writes what the one CMake build of all chapters needs: the variants of files, the targets, and ninja's inputs."""

from functools import partial
from pathlib import Path

from toyforge.base.documents import fingerprint
from toyforge.base.files import replacing, write_if_changed
from toyforge.tutorial.generator.chapter import Chapter
from toyforge.tutorial.generator.outline import CATALOG_NAME, generator_files
from toyforge.tutorial.generator.output import GeneratedFile, write_tree
from toyforge.tutorial.generator.sharing import Unit, share
from toyforge.tutorial.generator.standalone import COMPILER
from toyforge.tutorial.generator.templating import render_template
from toyforge.tutorial.generator.trees import Generator


def write_readable(generator: Generator, readable: Path, folder: Path) -> None:
    """Write all projects under `readable`, and under `folder` what tells ninja when to do so again."""
    written = [path for number in generator.chapters for path in generator.write_project(number, readable)]
    tests = [generator.toy / name for name in generator.inventory.tests]
    _write_inputs(generator, folder / "readable.d", folder / "readable.stamp", [*written, *tests])
    (folder / "readable.stamp").touch()


def write_targets(generator: Generator, folder: Path) -> None:
    """Write what CMake compiles, and how."""
    # A file of which a chapter keeps every line is compiled where it stands, in toy/.
    variants = {
        f"chapter{number}/{name}": GeneratedFile(file.for_compiling(folder.parent), file.origin)
        for number, chapter in generator.chapters.items()
        for name, file in chapter.files.items()
        if file.differences
    }
    write_tree(folder / "variants", variants)
    write_if_changed(folder / "targets.cmake", _targets(generator).encode())
    written = [folder / "variants" / name for name in variants]
    _write_inputs(generator, folder / "inputs.d", folder / "targets.cmake", written)


def _write_inputs(generator: Generator, depfile: Path, output: Path, written: list[Path]) -> None:
    """A folder's time stamp tells of a new file in it, and a written file's of an edit that must be refused."""
    toy, inventory = generator.toy, generator.inventory
    inputs = [toy / CATALOG_NAME, *(toy / name for name in inventory.owners)]
    inputs += [*inventory.folders, *generator_files(), *written]
    # Ninja stops at a missing file that a compile names, before the generator can drop that compile. Under
    # another name, a missing file only means that the generator must run.
    for real in (toy, depfile.parent / "variants"):
        alias = depfile.parent / "aliases" / real.name
        if not (alias.is_symlink() and alias.readlink() == real):
            with replacing(alias) as draft:
                draft.symlink_to(real)
        inputs = [alias / path.relative_to(real) if path.is_relative_to(real) else path for path in inputs]
    write_if_changed(depfile, f"{_for_make(output)}: {' '.join(map(_for_make, inputs))}\n".encode())


def _targets(generator: Generator) -> str:
    chapters = generator.chapters
    by_chapter = share(chapters)
    units = dict.fromkeys(unit for each in by_chapter.values() for unit in each.values())
    last = chapters[max(chapters)]
    # These are never built. They tell editors how to read each file of a group.
    singles = share(chapters, in_groups=False)[last.number]
    units |= {singles[source]: None for source, unit in by_chapter[last.number].items() if unit.group}
    return render_template(
        "targets.cmake",
        chapters=chapters,
        last=last,
        usual=generator.catalog.choose(None)[-1],
        records=[name for name in last.files if name.endswith(".td")],
        by_chapter=by_chapter,
        units=sorted(units, key=partial(_start_order, generator)),
        tables=dict.fromkeys(table for unit in units for table in unit.tables),
        path_of=_path_of,
        variants_read=_variants_read,
        compiler=COMPILER,
        has_tests=bool(generator.inventory.tests),
    )


def _path_of(chapter: Chapter, name: str) -> str:
    """Return where CMake finds this chapter's version of a file."""
    is_variant = chapter.files[name].differences
    return f"${{variants}}/chapter{chapter.number}/{name}" if is_variant else f"${{TOY_SOURCE}}/{name}"


def _variants_read(chapter: Chapter, *sources: str) -> str:
    """A new variant hides the header that ninja and ccache know, so the command must change with it."""
    read = {*sources, *(f"include/{name}" for source in sources for name in chapter.includes(source))}
    names = [name for name in sorted(read) if name in chapter.files and chapter.files[name].differences]
    return f" FLAGS -DTOY_VARIANTS_{fingerprint(names)[:8]}" if names else ""


def _start_order(generator: Generator, unit: Unit) -> int:
    """Ninja starts jobs in the order of their targets. Groups, and then later features, take the longest."""
    features = list(generator.catalog.features)
    return -len(features) if unit.group else -features.index(generator.inventory.owners[unit.source])


def _for_make(path: Path) -> str:
    return str(path).replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")
