"""Recognises somebody's project, so that Toy is never built in its place."""

import re
from collections.abc import Iterable
from pathlib import Path

from toyforge.base.errors import UsageError

_CMAKE_FILES = ("CMakeLists.txt", "*.cmake", "[!.]*/CMakeLists.txt", "[!.]*/*.cmake", "cmake/*/**/*.cmake")
_TOP_OF_A_PROJECT = (".git", "README*", "LICENSE*")
_OTHER_BUILD_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "meson.build", "Makefile")


def looks_for_mlir(folder: Path) -> bool:
    """Say whether `folder` starts a CMake project that calls find_package(MLIR), there or one level down."""
    if not _calls(folder / "CMakeLists.txt", rb"project\s*\("):
        return False
    files = (path for pattern in _CMAKE_FILES for path in folder.glob(pattern))
    return any(_calls(path, rb'find_package\s*\(\s*"?MLIR\b') for path in files)


def starts_a_cmake_project(folder: Path) -> bool:
    return _calls(folder / "CMakeLists.txt", rb"(project|cmake_minimum_required)\s*\(")


def refuse_unbuildable_project(places: Iterable[Path]) -> None:
    """Refuse the nearest of these folders that holds a project, if that has a build which does not start with CMake."""
    top = next((place for place in places if any(any(place.glob(name)) for name in _TOP_OF_A_PROJECT)), None)
    if not top or top == Path.home():
        return
    for_toy = "To build Toy here, name a chapter with --chapter, or use `test-examples`."
    lists = (path for depth in (1, 2, 3) for path in sorted(top.glob("[!.]*/" * depth + "CMakeLists.txt")))
    # Toy's readable chapters are CMake projects too.
    inner = (path.parent for path in lists if path.relative_to(top).parts[0] not in ("build", "toyforge-build"))
    if folder := next(filter(starts_a_cmake_project, inner), None):
        remedy = f"Run toyforge there, or name that folder under `project: source:` in {top / 'toyforge.yaml'}."
        raise UsageError(f"{top} has no CMakeLists.txt, and a CMake project starts in {folder}", f"{remedy} {for_toy}")
    if name := next((name for name in _OTHER_BUILD_FILES if (top / name).is_file()), None):
        raise UsageError(f"{top} has a {name} and no CMakeLists.txt, and toyforge builds only with CMake", for_toy)


def _calls(path: Path, call: bytes) -> bool:
    return path.is_file() and bool(re.search(rb"(?im)^[^#\n]*\b" + call, path.read_bytes()))
