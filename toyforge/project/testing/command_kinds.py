"""Tells what the command of a custom target does: whether it starts lit, gtest or ctest, builds, or tests nothing."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from toyforge.project.shell import Call, is_one_command, split_chain
from toyforge.project.targets import Target

_STARTS_LIT = re.compile(r"(?<![\w.-])(?:llvm-)?lit(?:\.py)?(?![\w./-])|\$\{?\w*LIT\b|\blit\.main\b")
# These act on the sources, the documents or the system. They say nothing about the project's programs.
_UPKEEP = re.compile(
    r"(?i)(?<![a-z])(?:clang[-_](?:format|tidy)|cmake[-_](?:format|lint)|cpplint|cppcheck|include-what-you-use|codespell"
    r"|pre-commit|shellcheck|flake8|pylint|yapf|ruff (?:check|format)|black --|doxygen|sphinx-build|cpack"
    r"|cmake --install(?!.*--prefix)|cmake_install\.cmake|git diff(?!.*--no-index))(?![\w.-]*/)"
)
_SETTING_UP = frozenset(("cd", "export", "mkdir", "make_directory"))
_AROUND_LIT = _SETTING_UP | {":", "echo", "exit", "grep", "tail", "tee", "true"}
_REWRITES_TESTS = re.compile(r"(?i)(--param=|-D|--)?(update|regen|bless)[\w-]*(=|$)")


class Kind(Enum):
    LIT = auto()
    GTEST = auto()
    CTEST = auto()
    """It runs ctest on this tree."""
    BUILD = auto()
    """It builds other targets of this tree."""
    UPKEEP = auto()
    """A formatter, a linter, an install or the like."""
    CHORE = auto()
    """It judges nothing, as `echo` or `mkdir`."""
    OTHER = auto()
    """A script, or any other program."""


@dataclass(frozen=True)
class Part:
    """What stands between two `&&` of a custom command."""

    text: str
    calls: Sequence[Call]
    kind: Kind

    @property
    def only_tests(self) -> bool:
        """Whether it starts lit or gtest, and shows no sign of changing the project's files."""
        if self.kind is Kind.GTEST:
            return not self.calls[0].plain_arguments
        if self.kind is not Kind.LIT or not all(call.is_lit or call.verb in _AROUND_LIT for call in self.calls):
            return False
        return not any(
            _REWRITES_TESTS.match(word) for call in self.calls for word in (*call.arguments, *call.variables)
        )

    @property
    def sets_up(self) -> bool:
        return all(call.verb in _SETTING_UP for call in self.calls)


@dataclass(frozen=True)
class CommandReader:
    """Reads commands in the light of what the project builds."""

    root: Path
    tree: Path
    targets: dict[str, Target]
    gtest_programs: dict[Path, Target]

    @cached_property
    def built(self) -> dict[Path, Target]:
        return {self.tree / each.file: each for each in self.targets.values() if each.file}

    def parts(self, command: str) -> list[Part]:
        return [Part(text, calls, self._kind(text, calls)) for text, calls in split_chain(command, self.tree)]

    def may_start_lit(self, calls: Sequence[Call]) -> bool:
        return any(call.is_lit or _STARTS_LIT.search(call.text(self.root)) for call in calls)

    def named_among(self, files: Collection[Path], calls: Sequence[Call]) -> Iterator[Path]:
        """Yield those of the files whose names are in the commands, or in their scripts."""
        words = set(re.findall(r"[\w.+-]+", " ".join(call.text(self.root) for call in calls)))
        return (file for file in files if file.name in words)

    def uses_the_project(self, calls: Sequence[Call]) -> bool:
        """Say whether the commands start lit, or have the path of something that the project builds."""
        paths = re.findall(r"/[\w.+/-]+", " ".join(call.text(self.root) for call in calls))
        endings = tuple(f"/{target.file}" for target in self.built.values())
        return self.may_start_lit(calls) or any(path.endswith(endings) for path in paths)

    def targets_built_by(self, call: Call) -> list[Target]:
        words = [word.removeprefix("--target=") for word in call.arguments] if self._is_own_build(call) else []
        return [self.targets[word] for word in words if word in self.targets]

    def _kind(self, text: str, calls: Sequence[Call]) -> Kind:
        if any(call.is_lit for call in calls):
            return Kind.LIT
        # A filter is added at the end of the text, where a pipe or an `sh -c` would keep it from the program.
        takes_more_words = len(calls) == 1 and is_one_command(text) and "-c" not in text.split()
        if takes_more_words and calls[0].program in self.gtest_programs:
            return Kind.GTEST
        doing = [call for call in calls if not call.is_chore]
        if not doing:
            return Kind.CHORE
        if len(doing) == 1 and self._is_own_ctest(doing[0]):
            return Kind.CTEST
        if len(doing) == 1 and self._is_own_build(doing[0]):
            return Kind.CTEST if "test" in doing[0].arguments and "test" not in self.targets else Kind.BUILD
        if any(_UPKEEP.search(call.text(self.root)) for call in doing) and not self.uses_the_project(doing):
            return Kind.UPKEEP
        return Kind.OTHER

    def _is_own_ctest(self, call: Call) -> bool:
        is_scripted = any(word in ("--build-and-test", "-S", "--script") for word in call.arguments)
        # A ctest that has variables for its tests must run as it stands, as one in a script does.
        is_plain = not is_scripted and all(name.startswith("CTEST_") for name in call.variables)
        return call.program.name == "ctest" and is_plain and self._is_here(call, call.values_of("--test-dir"))

    def _is_own_build(self, call: Call) -> bool:
        if call.program.name == "ninja":
            return self._is_here(call, call.values_of("-C"))
        folders = call.values_of("--build")
        return call.program.name == "cmake" and bool(folders) and self._is_here(call, folders)

    def _is_here(self, call: Call, folders: Sequence[str]) -> bool:
        """Say whether the command works in this tree, and not in another that lies within it."""
        folder = call.cwd.joinpath(*folders).resolve()
        trees = (each for each in (folder, *folder.parents) if (each / "CMakeCache.txt").exists())
        is_ours = next(trees, None) == self.tree.resolve()
        return is_ours and (folder == self.tree.resolve() or (folder / "CMakeFiles").is_dir())
