"""The options and variables with which CMake is told of LLVM's paths."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.project.cmake_text import Call
from toyforge.project.llvm_paths import meaning
from toyforge.project.llvm_paths.usage import Usage, finds_llvm, is_read_for_usage, read_usage
from toyforge.project.sources import text_of
from toyforge.project.submodules import submodules_around
from toyforge.project.workspace import Workspace

_SCRIPTS = ("OfferPaths.cmake", "RedirectPaths.cmake")
# Python and CMake both read this expression.
_LLVM_FOLDER = "llvm|llvm[-_]project[^/]*|llvm[-_@]?[0-9][^/]*|llvm[-_](build|install|src)[^/]*"
# find_package sets these, or leaves them empty for an install.
_OF_THE_PACKAGES = re.compile(
    r"(Clang|LLD|LLVM|MLIR)_(CMAKE_|BINARY_|TOOLS_BINARY_|MAIN_INCLUDE_)?DIR|(LLVM|MLIR)_INSTALL_PREFIX"
    r"|(LLVM|MLIR)_INCLUDE_DIRS|LLVM_(INCLUDE_DIR|(BUILD_)?LIBRARY_DIRS?|(DEFAULT_)?EXTERNAL_LIT)"
)
# The usual templates for lit name these, whether or not the project has a value for them.
_OF_ANY_TEMPLATE = re.compile(r"LLVM_(SOURCE|TOOLS|LIBS)_DIR|MLIR_SOURCE_DIR")
_STARTS_AT_LLVM = re.compile(r"\$(ENV)?\{\w*LLVM\w*\}(/llvm/?)?")
_OWN_FOLDER = re.compile(r"\$\{\w*(BINARY|SOURCE|LIST)_DIR\}")
# A path that leads nowhere passes in these commands, and fails in the build or in a test.
_FAIL_LATER = (
    "add_custom_command",
    "add_custom_target",
    "add_test",
    "include_directories",
    "link_directories",
    "target_include_directories",
    "target_link_directories",
    "target_link_libraries",
)
_FAIL_AT_ONCE = ("add_subdirectory", "find_file", "find_library", "find_path", "find_program", "include")


@dataclass(frozen=True)
class Offer:
    options: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)


def files_read(workspace: Workspace, files: Collection[Path]) -> list[Path]:
    """Return all that the offers depend on."""
    return [*filter(is_read_for_usage, files), *(workspace.llvm / name for name in _SCRIPTS)]


def offers_for(workspace: Workspace, files: Collection[Path], overlay: Path) -> list[Offer]:
    """Return what to configure the project with, to be tried in turn.

    The first only fills in what would lead nowhere, so a project that needs no help takes the same branches as ever.
    The second also sets what the project tests for.
    """
    code = _Code(workspace, files, overlay)
    careful, insistent = code.offer(insists=False), code.offer(insists=True)
    if careful == insistent:
        return [careful]
    # Left to itself, such a project would download LLVM and build it.
    return [insistent] if code.fetches_llvm() else [careful, insistent]


class _Code:
    def __init__(self, workspace: Workspace, files: Collection[Path], overlay: Path) -> None:
        self._workspace, self._overlay = workspace, overlay
        texts = {path: text_of(path) for path in files if is_read_for_usage(path)}
        self._usage, self._calls = read_usage(texts)
        self._submodules = [each.folder.name for each in submodules_around(workspace.root) if each.is_llvm]
        self._folders = "|".join([_LLVM_FOLDER, *(re.sub(r"\W", ".", name) for name in self._submodules)])
        self._finds = list(filter(finds_llvm, self._calls))
        for call in self._finds:
            self._usage.setdefault(f"{call.arguments[0]}_DIR", Usage())
        paths = {name: meaning.path_for(name, usage) for name, usage in sorted(self._usage.items())}
        self._paths = {name: path for name, path in paths.items() if path}

    def fetches_llvm(self) -> bool:
        fetches = (call for call in self._calls if call.name.startswith(("externalproject_add", "fetchcontent_")))
        return any("llvm-project" in word for call in fetches for word in call.arguments)

    def offer(self, insists: bool) -> Offer:
        wanted = {name: path for name, path in self._paths.items() if self._is_wanted(name, insists)}
        environment = {
            name[4:-1]: str(self._overlay / path)
            for name, path in wanted.items()
            if name.startswith("ENV{") and not self._usage[name].assignments
        }
        lists = {
            "OFFERED": [f"{name}={path}" for name, path in wanted.items() if not name.startswith("ENV{")],
            "WATCHED": [f"{name}={self._paths.get(name, '')}" for name in self._watched(insists)],
            "WRAPPED": self._wrapped(insists),
        }
        if not any(lists.values()):
            return Offer((), environment)
        values = {name: ";".join(entries) for name, entries in lists.items()}
        values |= {"OVERLAY": str(self._overlay), "ROOT": str(self._workspace.root), "FOLDERS": self._folders}
        values["INSISTS"] = str(insists and not all(map(self._is_derived, self._watched(insists))))
        options = [f"-DTOY_PATHS_{name}:INTERNAL={value}" for name, value in values.items()]
        return Offer((*options, "-C", str(self._workspace.llvm / _SCRIPTS[0])), environment)

    def _is_wanted(self, name: str, insists: bool) -> bool:
        """Say whether the variable is to have a value from the start, as if the user had given it."""
        usage = self._usage[name]
        if any(_OWN_FOLDER.match(value) and not self._names_llvm(value) for value in usage.values):
            return False
        if self._is_derived(name) and not self._is_confined(name):
            return False
        # The overlay sets it too, but not over the project's empty default.
        if name == "LLVM_EXTERNAL_LIT" and not usage.values:
            return True
        if _OF_THE_PACKAGES.fullmatch(name):
            comes_too_late = usage.is_used_early or (usage.tails and not self._finds)
            return insists and bool(usage.is_tested or usage.values or comes_too_late or self._is_confined(name))
        if not (usage.tails or usage.is_tested) or (usage.is_only_in_templates and _OF_ANY_TEMPLATE.fullmatch(name)):
            return False
        is_doubtful = meaning.may_be_another_projects(name) and not meaning.has_tail_of_llvm(usage)
        if insists:
            return not (is_doubtful and self._paths[name] in ("build", "mlir"))
        # The toolchain's own llvm-config would be found first, and its folders lack what the overlay adds.
        if [call.arguments[1:] for call in usage.assignments] in ([("llvm-config",)], [("NAMES", "llvm-config")]):
            return self._paths[name] == meaning.LLVM_CONFIG
        has_a_value = usage.values or any(call.name != "set" for call in usage.assignments)
        return not (usage.is_tested or is_doubtful or has_a_value)

    def _is_derived(self, name: str) -> bool:
        """Say whether the variable is made from others of LLVM's paths, and so is right when those are."""
        usage = self._usage[name]
        return (
            bool(usage.values) and usage.sources <= self._paths.keys() and all(each[0] == "$" for each in usage.values)
        )

    def _is_confined(self, name: str) -> bool:
        """Say whether this is the folder of a package that is only looked for where the project says."""
        own = (call for call in self._finds if f"{call.arguments[0]}_DIR" == name)
        return any(word in ("NO_DEFAULT_PATH", "NO_CMAKE_ENVIRONMENT_PATH") for call in own for word in call.arguments)

    def _watched(self, insists: bool) -> Iterator[str]:
        """Yield the variables to which the project may give a path of LLVM's that leads nowhere."""
        for name, usage in sorted(self._usage.items()):
            # A project may go on in another way where a folder is missing. Without a program, it only drops its tests.
            may_change = insists or not usage.is_probed or self._paths.get(name, "").startswith("bin/")
            if re.fullmatch(r"\w+", name) and not usage.is_written_to and may_change:
                is_left_empty = insists and any(call.arguments[1:] == ("",) for call in usage.assignments)
                if (name in self._paths and (usage.values or is_left_empty)) or any(map(self._is_astray, usage.values)):
                    yield name

    def _wrapped(self, insists: bool) -> list[str]:
        """Return the commands to which the project gives such a path."""
        names = {
            call.name for call in self._calls if call.name in _FAIL_LATER and any(map(self._is_astray, call.arguments))
        }
        if insists:
            names |= {call.name for call in self._calls if call.name in _FAIL_AT_ONCE and self._may_load_llvm(call)}
        # CMake keeps only one earlier definition of a command.
        redefined = {
            call.arguments[0].lower() for call in self._calls if call.name in ("function", "macro") and call.arguments
        }
        return sorted(names - redefined)

    def _may_load_llvm(self, call: Call) -> bool:
        first = "".join(call.arguments[:1])
        return any(map(self._is_astray, call.arguments)) or (
            call.name == "add_subdirectory" and bool(_STARTS_AT_LLVM.fullmatch(first))
        )

    def _names_llvm(self, word: str) -> bool:
        return bool(re.search(f"(^|/)({self._folders})(/|$)", re.sub("(cmake|include)/llvm", "", word)))

    def _is_astray(self, word: str) -> bool:
        """Say whether the word holds a path into a copy of LLVM that is not known to be there."""
        path = re.sub("^-[IL]", "", word)
        if path.startswith(("/", "~", "$ENV{HOME}")):
            return self._names_llvm(path) and not os.path.exists(path)  # noqa: PTH110 - never raises
        return self._names_llvm(path) and not {"llvm-project", *self._submodules}.isdisjoint(path.split("/"))
