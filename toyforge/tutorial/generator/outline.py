"""Tells an ordinary edit from one that changes what is compiled, or how.

Every build after an edit waits for this answer, so it imports neither Jinja nor YAML.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from toyforge.base.text import read_text

CATALOG_NAME = "chapters.yaml"
CONDITION_PREFIX = "//%"
INCLUDE = re.compile(r'\s*#?\s*include\s*["<]([^">]+)')

_FILE_NAME = "outline.sha256"
_CODE_SUFFIXES = (".c", ".cpp", ".h", ".td", ".cmake")
_TEST_SUFFIXES = (".toy", ".mlir", ".py", ".in")


def source_files(toy: Path) -> list[Path]:
    """Return the files that the compilers are built from. Of the .mlir files, those are the ones under include/."""
    scripts = [path for path in _files_in(toy / "include") if path.suffix == ".mlir"]
    return sorted([*scripts, *(path for path in _files_in(toy) if path.suffix in _CODE_SUFFIXES)])


def test_files(toy: Path) -> list[Path]:
    """Return the files of the lit suite."""
    return sorted(path for path in _files_in(toy / "test") if path.suffix.lower() in _TEST_SUFFIXES)


def is_recorded(toy: Path, folder: Path) -> bool:
    """Say whether the variants and targets in `folder` still follow from `toy`."""
    record = folder / _FILE_NAME
    return record.exists() and record.read_text() == _with_products(of_sources(toy), folder)


def record(outline: str, folder: Path) -> None:
    """`outline` was taken before generating, so that an edit in the meantime is not taken as done."""
    (folder / _FILE_NAME).write_text(_with_products(outline, folder))


def of_sources(toy: Path) -> str:
    """Hash every name and #include, and all of the catalog and of the files with a condition."""
    digest = hashlib.sha256()
    for path in (toy / CATALOG_NAME, *source_files(toy)):
        digest.update(ascii((str(path), _what_matters(path))).encode())
    for folder in sorted(filter(Path.is_dir, toy.rglob("*"))):
        digest.update(os.fsencode(folder))
    return digest.hexdigest() + _times(generator_files())


def generator_files() -> list[Path]:
    package = Path(__file__).resolve().parent
    return sorted([*package.glob("*.py"), *package.glob("templates/**/*.jinja")])


def _files_in(folder: Path) -> Iterator[Path]:
    """Editors leave swap and lock files, whose names start with a dot."""
    return folder.rglob("[!.]*")


def _with_products(outline: str, folder: Path) -> str:
    return outline + _times([*folder.glob("targets.cmake"), *source_files(folder / "variants")])


def _times(paths: list[Path]) -> str:
    return hashlib.sha256(ascii([(str(path), path.stat().st_mtime_ns) for path in sorted(paths)]).encode()).hexdigest()


def _what_matters(path: Path) -> str | list[str]:
    text = read_text(path, errors="surrogateescape")
    if path.name == CATALOG_NAME or CONDITION_PREFIX in text:
        return text
    return [found[1] for line in text.split("\n") if (found := INCLUDE.match(line))]
