"""The files of a user's project, and what each is for."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_COMPILED_SUFFIXES = frozenset(
    (".c", ".cc", ".cpp", ".cu", ".cxx", ".cppm", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp")
)
_SOURCE_SUFFIXES = _COMPILED_SUFFIXES | {
    ".cmake",
    ".def",
    ".g4",
    ".in",
    ".inc",
    ".l",
    ".pdll",
    ".proto",
    ".s",
    ".td",
    ".y",
}
_TEST_SUFFIXES = frozenset((".cfg", ".ll", ".mlir", ".test"))
_PROSE_SUFFIXES = frozenset((".log", ".md", ".rst"))
_LEFT_BEHIND = re.compile(r".*~|\..*\.sw.|\.?#.*|\.(DS_Store|git|lit_test_times\.txt|nfs.*|toyforge-.*)")
_LIT_CONFIGS = ("lit.cfg", "lit.cfg.py")
# One of these marks a folder as a build tree, a Python environment or a copy of LLVM.
_NOT_THE_PROJECTS_OWN = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta", "llvm/cmake/modules/AddLLVM.cmake")


def own_files(root: Path, is_left_out: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield each file, and each link to a folder, less hidden folders and what editors and lit leave behind."""
    for parent, folders, files in os.walk(root):
        inner = (Path(parent, name) for name in sorted(folders) if name[0] != ".")
        kept = [
            each for each in inner if not (is_left_out(each) or (each.name == "Output" and in_lit_suite(each, root)))
        ]
        folders[:] = [each.name for each in kept]
        yield from filter(Path.is_symlink, kept)
        yield from (Path(parent, name) for name in sorted(files) if not _LEFT_BEHIND.fullmatch(name))


def is_foreign(folder: Path) -> bool:
    is_marked = any(os.path.exists(folder / mark) for mark in _NOT_THE_PROJECTS_OWN)  # noqa: PTH110 - never raises
    return is_marked or folder.name == "__pycache__"


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _SOURCE_SUFFIXES or path.name == "CMakeLists.txt"


def is_test(path: Path, root: Path) -> bool:
    in_tests = any(folder.lower() in ("test", "tests") for folder in path.relative_to(root).parts[:-1])
    return in_tests or path.suffix.lower() in _TEST_SUFFIXES or path.name.endswith(".cfg.py")


def may_feed_a_script(path: Path, root: Path) -> bool:
    """Say whether a script may read this file without naming it: it is neither for the compiler, lit nor a reader."""
    return path.suffix.lower() not in _COMPILED_SUFFIXES | _PROSE_SUFFIXES and not in_lit_suite(path, root)


def in_lit_suite(path: Path, root: Path) -> bool:
    folders = (folder for folder in path.parents if root in folder.parents)
    return any((folder / name).exists() for folder in folders for name in _LIT_CONFIGS)
