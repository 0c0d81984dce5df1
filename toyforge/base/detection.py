"""Recognises the top folder of a CMake project that uses MLIR."""

import re
from pathlib import Path

_CMAKE_FILES = ("CMakeLists.txt", "*.cmake", "[!.]*/CMakeLists.txt", "[!.]*/*.cmake", "cmake/*/**/*.cmake")


def looks_for_mlir(folder: Path) -> bool:
    """Say whether `folder` starts a CMake project that calls find_package(MLIR), there or one level down."""
    if not _calls(folder / "CMakeLists.txt", rb"project\s*\("):
        return False
    files = (path for pattern in _CMAKE_FILES for path in folder.glob(pattern))
    return any(_calls(path, rb'find_package\s*\(\s*"?MLIR\b') for path in files)


def _calls(path: Path, call: bytes) -> bool:
    return path.is_file() and bool(re.search(rb"(?im)^[^#\n]*\b" + call, path.read_bytes()))
