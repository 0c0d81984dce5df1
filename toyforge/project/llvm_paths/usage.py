"""How a project's CMake code uses its variables, as far as the text shows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from toyforge.project.cmake_text import Call, calls_in

# The name, and the rest of the path that starts with it. A variable of the environment is named ENV{NAME}.
_TAIL = r"(?=((?:/[\w.+-]+)*))"
_REFERENCE = re.compile(r"\$(?:\{(\w+)\}|(ENV\{\w+\}))" + _TAIL)
_PLACEHOLDER = re.compile(r"@(\w+)@" + _TAIL)
_REQUIRED_BY_PYTHON = re.compile(r"""os\.environ\[["'](\w+)["']\](?!\s*=[^=])""")
_FINDS = ("find_file", "find_library", "find_path", "find_program")
_ASSIGN_THEIR_FIRST = ("foreach", "get_filename_component", "get_property", "get_target_property", "option", *_FINDS)
_BEFORE_AN_OUTPUT = re.compile(r"\w*(DESTINATION|OUTPUT|WORKING_DIRECTORY|INSTALL_PREFIX)\w*|BYPRODUCTS|-o|-B|--build")
_WRITING_PROGRAM = re.compile(
    r"(?i)(\$\{)?(cmake_command|git_executable|cmake|git|cp|ln|mkdir|mv|rm|tar|ninja|make)\}?"
)
_WRITING_MODE = re.compile(
    r"APPEND|ARCHIVE_\w+|CHMOD\w*|COPY_FILE|CREATE_LINK|DOWNLOAD|MAKE_DIRECTORY|RE(MOVE\w*|NAME)|TOUCH|WRITE"
)


@dataclass
class Usage:
    """All that the project does with one variable."""

    tails: set[str] = field(default_factory=set)
    """What follows it in each path that is made from it: `/bin/opt`, or nothing."""
    assignments: list[Call] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    """The variables that it is made from."""
    is_tested: bool = False
    """Whether the project may do without it."""
    is_probed: bool = False
    """Whether the project asks if its path exists."""
    is_written_to: bool = False
    """Whether the project makes files at its path."""
    is_module_path: bool = False
    is_used_early: bool = False
    """Whether it is used in a file that only finds LLVM later."""
    is_only_in_templates: bool = True

    @property
    def values(self) -> list[str]:
        """What it is set to, other than nothing."""
        own = (call.arguments[1:] for call in self.assignments if call.name in ("set", "list"))
        return [word for words in own for word in words[: (*words, "CACHE").index("CACHE")] if word]


def is_read_for_usage(path: Path) -> bool:
    return _is_cmake(path) or (path.name.startswith("lit.") and ".cfg" in path.name)


def read_usage(texts: Mapping[Path, str]) -> tuple[dict[str, Usage], list[Call]]:
    """Return the usage of each variable in these files, and all of their commands."""
    usage: dict[str, Usage] = defaultdict(Usage)
    all_calls: list[Call] = []
    for path, text in texts.items():
        if _is_cmake(path):
            calls = list(calls_in(text))
            first_find = next((index for index, call in enumerate(calls) if finds_llvm(call)), 0)
            for index, call in enumerate(calls):
                _note(usage, call, is_early=index < first_find)
            all_calls += calls
        else:
            for name, tail in _PLACEHOLDER.findall(text):
                usage[name].tails.add(tail)
            for name in _REQUIRED_BY_PYTHON.findall(text):
                usage[f"ENV{{{name}}}"].tails.add("")
    _pass_back(usage)
    return dict(usage), all_calls


def finds_llvm(call: Call) -> bool:
    return call.name == "find_package" and call.arguments[:1] in (("LLVM",), ("MLIR",), ("Clang",), ("LLD",))


def _is_cmake(path: Path) -> bool:
    return path.name == "CMakeLists.txt" or path.suffix == ".cmake"


def _note(usage: dict[str, Usage], call: Call, is_early: bool) -> None:
    if call.name == "message" or not call.arguments:
        return
    words = call.arguments
    for word in words:
        for plain, of_environment, tail in _REFERENCE.findall(word):
            each = usage[plain or of_environment]
            each.tails.add(tail)
            each.is_only_in_templates = False
            each.is_used_early |= is_early
            each.is_module_path |= "CMAKE_MODULE_PATH" in words and not tail
    if call.name in ("if", "elseif"):
        for before, word in pairwise(("", *words)):
            for name in (word, *_names_in([word])) if before != "TARGET" else ():
                usage[name].is_tested = True
                usage[name].is_probed |= before in ("EXISTS", "IS_DIRECTORY")
    if call.name == "list" and words[0] in ("APPEND", "PREPEND", "INSERT") and words[1:]:
        call = Call(call.name, words[1:])
    if call.name in ("set", *_ASSIGN_THEIR_FIRST) or call.arguments != words:
        usage[call.arguments[0]].assignments.append(call)
        usage[call.arguments[0]].sources.update(_names_in(call.arguments[1:]))
    for word in _outputs_of(call):
        if start := _REFERENCE.match(word):
            usage[start[1] or start[2]].is_written_to = True


def _outputs_of(call: Call) -> Iterator[str]:
    """Yield the arguments that may name a path at which this command makes or changes files."""
    words = call.arguments
    yield from (word for before, word in pairwise(words) if _BEFORE_AN_OUTPUT.fullmatch(before))
    is_a_writer = any(before == "COMMAND" and _WRITING_PROGRAM.fullmatch(word) for before, word in pairwise(words))
    if is_a_writer or call.name.startswith(("externalproject_", "fetchcontent_")):
        yield from words
    elif call.name == "configure_file" or (call.name == "file" and _WRITING_MODE.fullmatch(words[0])):
        yield from words[1 : 2 if call.name == "configure_file" or words[0] in ("WRITE", "APPEND") else None]


def _names_in(words: Iterable[str]) -> Iterator[str]:
    return (plain or of_environment for word in words for plain, of_environment, _ in _REFERENCE.findall(word))


def _pass_back(usage: dict[str, Usage]) -> None:
    """What is done with a variable is done with those that it is made from."""
    pending = list(usage)
    while pending:
        made = usage[pending.pop()]
        is_a_copy = len(made.sources) == 1 and all(value.endswith("}") for value in made.values)
        for name in made.sources:
            source = usage[name]
            before = (source.is_tested, source.is_probed, source.is_written_to, len(source.tails))
            source.is_tested |= made.is_tested
            source.is_probed |= made.is_probed
            source.is_written_to |= made.is_written_to
            source.tails |= made.tails if is_a_copy else set()
            if before != (source.is_tested, source.is_probed, source.is_written_to, len(source.tails)):
                pending.append(name)
