"""Which of LLVM's paths a variable stands for, judged by its name and by the paths that are made from it."""

import re

from toyforge.project.llvm_paths.usage import Usage

PREFIX = "."
LLVM_CONFIG = "bin/llvm-config"

_PROGRAMS = {
    "LIT": "bin/llvm-lit",
    "LLVM_CONFIG": LLVM_CONFIG,
    "FILECHECK": "bin/FileCheck",
    "MLIR_OPT": "bin/mlir-opt",
    "MLIR_TRANSLATE": "bin/mlir-translate",
}
_PROGRAM_NAME = re.compile(
    rf"(?:\w+_)?({'|'.join(_PROGRAMS)})(?:_(?:BIN|BINARY|CMD|COMMAND|EXE|EXECUTABLE|PATH|PROGRAM))?"
)
_PLACE = "BASE|DIR|DIRECTORY|DIRS|FOLDER|HOME|LOCATION|PATH|PREFIX|ROOT"
_PART = (
    "BIN(ARY)?|BUILD|CMAKE|CONFIG|GENERATED|INC(LUDE)?|INSTALL|LIB(RARY|S)?|MAIN|OBJ|PROJ(ECT)?|REPO|SOURCE|SRC|TOOLS"
)
_FOLDER_NAME = re.compile(rf"(?P<owner>\w+_)?(?P<package>LLVM|MLIR)\d*(?P<rest>(_?({_PLACE}|{_PART}))*)")
# Switches, outputs, the arguments of functions, and CMake's own.
_NO_REQUEST = re.compile(r"(ARG|CMAKE|PROJECT)_\w+|(\w+_)?(DISABLE|ENABLE|HAS|HAVE|OUTPUT|SKIP|USE|WITH)_\w+|HOME")
# Out of LLVM's tree, MLIR's modules take these for the project's own folders, and write there.
_PROJECTS_OWN = re.compile(r"(\w+_)?MLIR_BINARY_DIR|\w+_(BIN|INCLUDE|LIB|TOOLS)_INSTALL_\w+")
_PLAINLY_LLVM = re.compile(
    r"/lib/cmake/(llvm|mlir)\b|/bin/(FileCheck|llvm-(lit|config))$|/utils/lit\b|/mlir/(include|cmake)\b"
)
# What a path goes on with, and where it must start for that. The first that fits counts.
_START_BY_TAIL = {
    r"/(\.\./){2}": "lib/cmake/{package}",
    r"/(bin|build|include|install|lib|tools|utils|cmake/modules|(llvm|mlir)/(cmake|include|utils))(/|$)": PREFIX,
    r"/(FileCheck|clang|lit|llc|lli|llvm-(config|lit)|mlir-(opt|tblgen|translate)|not|opt)$": "bin",
    r"/lit\.py$": "utils/lit",
    r"/\w*MLIR\w*\.cmake$": "lib/cmake/mlir",
    r"/\w+\.cmake$": "lib/cmake/llvm",
    r"/cmake/(llvm|mlir)": "lib",
}


def path_for(name: str, usage: Usage) -> str | None:
    """Return the path within the overlay that the variable stands for, or None if it is no path of LLVM's."""
    bare = name.removeprefix("ENV{").removesuffix("}")
    is_a_switch = any(call.name == "option" or "BOOL" in call.arguments for call in usage.assignments)
    if is_a_switch or usage.is_written_to or _NO_REQUEST.fullmatch(bare) or _PROJECTS_OWN.fullmatch(bare):
        return None
    package = "mlir" if "MLIR" in bare.upper() and "LLVM" not in bare.upper() else "llvm"
    by_name = _by_name(bare, package, starts_paths=any(usage.tails))
    if not (by_name or (bare.isupper() and has_tail_of_llvm(usage))):
        return None
    starts = (start for tail, start in _START_BY_TAIL.items() if any(re.match(tail, each) for each in usage.tails))
    by_tail = next(starts, "").format(package=package)
    if usage.is_module_path and not by_tail:
        return f"lib/cmake/{package}"
    # Each of these has what the prefix has, and a path may lead from it to the others.
    if by_name in ("build", "llvm", "mlir") and not any(
        re.match("/(build|install|llvm|mlir)", each) for each in usage.tails
    ):
        return by_name if by_tail in ("", PREFIX) else by_tail
    if (by_tail or by_name) == PREFIX and any(tail.startswith("/..") for tail in usage.tails):
        return "build"
    return by_tail or by_name or PREFIX


def has_tail_of_llvm(usage: Usage) -> bool:
    return any(map(_PLAINLY_LLVM.match, usage.tails))


def may_be_another_projects(name: str) -> bool:
    """CALC_MLIR_SOURCE_DIR may be MLIR's folder in the project calc, or the folder of a project named calc-mlir."""
    found = _FOLDER_NAME.fullmatch(name.upper())
    return bool(found and found["owner"] and found["package"] == "MLIR" and "LLVM" not in found["owner"])


def _by_name(name: str, package: str, starts_paths: bool) -> str | None:
    if program := _PROGRAM_NAME.fullmatch(name):
        return _PROGRAMS[program[1]]
    if name in ("Clang_DIR", "LLD_DIR", "LLVM_DIR", "MLIR_DIR"):
        return f"lib/cmake/{name.removesuffix('_DIR').lower()}"
    found = _FOLDER_NAME.fullmatch(name.upper())
    # LLVM_LIBS and MLIR_SRC are more often lists than folders.
    if not found or not (starts_paths or re.search(_PLACE, found["rest"]) or "PATH_TO" in name):
        return None
    folders = {
        "CMAKE|CONFIG": f"lib/cmake/{package}",
        "TOOLS|BIN(?!ARY)": "bin",
        "LIB": "lib",
        "INC": "include",
        "BUILD|OBJ|BINARY": "build",
        "PROJ|REPO": PREFIX,
        "SOURCE|SRC": package,
    }
    return next((folder for words, folder in folders.items() if re.search(words, found["rest"])), PREFIX)
