"""The folders in which a CMake project starts, and which of those in a repository is the repository's own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from toyforge.project import sources

_NEAR_THE_START = ("CMakeLists.txt", "*.cmake", "[!.]*/CMakeLists.txt", "[!.]*/*.cmake", "cmake/*/**/*.cmake")
_USE_OF_LLVM = rb'(find_package\s*\(\s*"?(MLIR|LLVM|Clang)\b|llvm-config\b(?!\.h))'
_OTHER_BUILD_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "meson.build", "Makefile")
# Toy's readable chapters, in build/, are CMake projects too.
_BUILD_FOLDER = re.compile(r"(?i)\..*|_?build([-_.].*)?|.*[-_]build|cmake-build-.*|bazel-.*|install|node_modules")
_OF_OTHERS = re.compile(r"(?i)llvm-project.*|(third|3rd)[-_]?party|extern(als?)?|vendor(ed)?|_?deps|submodules")
_BESIDE_THE_POINT = re.compile(r"(?i)(example|sample|demo|template|test|benchmark|doc|util|script)s?")
_DEEPEST = 4


def starts_a_project(folder: Path) -> bool:
    return _has(folder / "CMakeLists.txt", rb"(project|cmake_minimum_required)\s*\(")


def plainly_uses_llvm(folder: Path) -> bool:
    """Say whether `folder` starts a CMake project that looks for LLVM or MLIR, there or one level down."""
    if not _has(folder / "CMakeLists.txt", rb"project\s*\("):
        return False
    return any(_has(path, _USE_OF_LLVM) for pattern in _NEAR_THE_START for path in folder.glob(pattern))


def other_build_file(folder: Path) -> str | None:
    return next((name for name in _OTHER_BUILD_FILES if (folder / name).is_file()), None)


def starts_below(top: Path) -> list[Path]:
    """Return the outermost CMake projects under `top`, whoever's they are, less those in build folders."""
    found: list[Path] = []
    level = [top]
    for _ in range(_DEEPEST):
        inner = [each for folder in level for each in _subfolders(folder)]
        found += filter(starts_a_project, inner)
        level = [each for each in inner if each not in found]
    return found


def best_starts_below(top: Path) -> list[Path]:
    """Return the repository's own projects that use LLVM: the nearest, and an example only if there is nothing else."""
    ranks = {}
    for start in starts_below(top):
        way = [folder for folder in (start, *start.parents) if top in folder.parents]
        is_aside = any(_BESIDE_THE_POINT.fullmatch(folder.name) for folder in way)
        # To build an example of a Bazel project would pass for building that project.
        if not (any(map(_is_anothers, way)) or (is_aside and other_build_file(top))) and _uses_llvm(start):
            ranks[start] = (is_aside, len(way))
    return [start for start, rank in ranks.items() if rank == min(ranks.values())]


def _subfolders(folder: Path) -> Iterator[Path]:
    _, names, _ = next(os.walk(folder), ("", [], []))
    inner = (folder / name for name in sorted(names) if not _BUILD_FOLDER.fullmatch(name))
    return (each for each in inner if not (each.is_symlink() or sources.is_foreign(each)))


def _is_anothers(folder: Path) -> bool:
    return bool(_OF_OTHERS.fullmatch(folder.name)) or os.path.lexists(folder / ".git")


def _uses_llvm(start: Path) -> bool:
    files = sources.own_files(start, lambda folder: sources.is_foreign(folder) or _is_anothers(folder))
    return any(_has(path, _USE_OF_LLVM) for path in files if sources.is_cmake(path))


def _has(path: Path, code: bytes) -> bool:
    is_readable = os.access(path, os.R_OK) and path.is_file()
    return is_readable and bool(re.search(rb"(?im)^[^#\n]*\b" + code, path.read_bytes()))
