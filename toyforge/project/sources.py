"""The files of a user's project, and what each is for."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

COMPILED = (".c", ".cc", ".cpp", ".cxx")
HEADERS = (".h", ".hh", ".hpp", ".hxx")

_SOURCE_SUFFIXES = frozenset(
    ".c .cc .cmake .cpp .cppm .cu .cxx .def .g4 .h .hh .hpp .hxx .in .inc .inl .ipp .l .pdll .proto .s .td .y".split()  # noqa: SIM905
)
_TEST_SUFFIXES = frozenset((".cfg", ".ll", ".mlir", ".test"))
_LEFT_BEHIND = re.compile(r".*~|\..*\.sw.|\.?#.*|\.(DS_Store|git|lit_test_times\.txt|nfs.*|toyforge-.*)")
# Version control, editors and toyforge write to these all the time.
_FOLDERS_OF_TOOLS = re.compile(r".*/\.(git|hg|jj|svn|idea|vs|clangd|cache/clangd|toyforge-[^/]*)")
_LIT_CONFIGS = ("lit.cfg", "lit.cfg.py")
# One of these marks a folder as a build tree, a cache, a Python environment or a copy of LLVM.
_NOT_THE_PROJECTS_OWN = (
    "CMakeCache.txt",
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "conda-meta",
    "llvm/cmake/modules/AddLLVM.cmake",
)


def own_files(root: Path, is_left_out: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield each file, and each link to a folder, less what version control, editors and lit leave behind."""
    for parent, folders, files in os.walk(root):
        inner = (Path(parent, name) for name in sorted(folders))
        kept = [each for each in inner if not (_is_a_tools_folder(each, root) or is_left_out(each))]
        folders[:] = [each.name for each in kept]
        yield from filter(Path.is_symlink, kept)
        yield from (Path(parent, name) for name in sorted(files) if not _LEFT_BEHIND.fullmatch(name))


def is_foreign(folder: Path) -> bool:
    is_marked = any(os.path.exists(folder / mark) for mark in _NOT_THE_PROJECTS_OWN)  # noqa: PTH110 - never raises
    return is_marked or folder.name == "__pycache__"


def text_of(path: Path) -> str:
    """Return nothing for a file that cannot be read: the tool that needs it will say what is wrong."""
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _SOURCE_SUFFIXES or path.name == "CMakeLists.txt"


def is_cmake(path: Path) -> bool:
    return path.suffix.lower() == ".cmake" or path.name == "CMakeLists.txt"


def is_test(path: Path, root: Path) -> bool:
    in_tests = any(folder.lower() in ("test", "tests") for folder in path.relative_to(root).parts[:-1])
    return in_tests or path.suffix.lower() in _TEST_SUFFIXES or path.name.endswith(".cfg.py")


def _is_a_tools_folder(folder: Path, root: Path) -> bool:
    if folder.name != "Output":
        return bool(_FOLDERS_OF_TOOLS.fullmatch(str(folder)))
    above = (each for each in folder.parents if root in each.parents)
    return any((each / name).exists() for each in above for name in _LIT_CONFIGS)
