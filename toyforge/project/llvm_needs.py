"""Reads from a project's files which of LLVM's libraries and tools it uses.

No LLVM is at hand yet, so this goes by the look of a name, and takes too many sooner than too few. The names that a
commit does not have are ignored when it is built.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path

from toyforge.base.errors import EncodingError
from toyforge.base.text import read_text
from toyforge.project import sources
from toyforge.project.cmake_text import Call, calls_in

_LIBRARY = re.compile(r"(?:(?<!\w)|(?<=\blib)|(?<=-l))((?:MLIR|LLVM)[A-Z]\w*|MLIR_[A-Z_]+_LIBS|LLVM_AVAILABLE_LIBS)\b")
_TOOL = re.compile(
    r"(?<![\w.%$-])(?<!(?<![\w}@])/)"  # No flag, substitution or variable, and not the folder /opt.
    r"((?:mlir|llvm|tblgen)-[\w-]*\w|opt|llc|lli|split-file|yaml2obj|obj2yaml|bugpoint|dsymutil)(?![\w./-])"
)
_RUNTIME_LIBRARY = re.compile(r"mlir_(?:\w+_(?:utils|runtime|stubs))")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEYWORD = re.compile(r"LINK_LIBS|DEPENDS|PUBLIC|PRIVATE|INTERFACE|[A-Z]+(_[A-Z]+)+")
_DEFINES_A_TARGET = re.compile(r"\w*add_\w*(library|executable|tool|plugin|aggregate)")
_ONLY_TEXT = frozenset(("message", "option", "project", "find_package", "include", "add_subdirectory"))
_GENERATORS = {
    "add_mlir_pdll_library": "mlir-pdll",
    "MLIR_PDLL_TABLEGEN_EXE": "mlir-pdll",
    "add_sharded_ops": "mlir-src-sharder",
    "add_irdl_to_cpp_target": "mlir-irdl-to-cpp",
    "LLVM_TABLEGEN_EXE": "llvm-tblgen",
}
# Three patterns that each start with a word are found many times faster than one, in tests of many megabytes.
_TEST_LINES = [re.compile(f"{keyword}:(.*)") for keyword in ("RUN", "DEFINE", "REQUIRES")]
_STARTED_BY_LINE = re.compile(r"(?:^|\||&&)\s*(?:not\s+)?(\w[\w-]*)(?=\s|$)")
_LIT_CONFIG = re.compile(r"lit\.(\w+\.)?cfg(\.py)?(\.in)?")
_PYTHON_STRING = re.compile(r"""'[^'\n]*'|"[^"\n]*\"""")
_TOOL_LIST = re.compile(r"(?s)\btools\s*=\s*\[.*?\]")
_LISTED_NAME = re.compile(r"""(?<=[\[,])\s*(["'])[\w-]+\1\s*(?=[,\]])""")
_SYSTEM_PROGRAM = re.compile(
    "awk|bash|cat|cd|chmod|cmake|cmp|cp|ctest|cut|diff|echo|env|false|git|grep|head|ln|ls|make|mkdir|mv|printf"
    "|python|python3|rm|sed|sh|sort|tail|tee|test|touch|tr|true|wc"
)
_NO_TARGET = re.compile(r"\w+IncGen|\w+Config|(mlir|llvm)-(project|lit|doc|.*headers|tablegen-targets)")
_MOST_VALUES = 500
_LARGEST_TEST = 5_000_000


def targets_needed(root: Path) -> tuple[str, ...]:
    """Return the names, in the spelling that `TargetGraph.resolve` takes."""
    calls: list[Call] = []
    names: set[str] = set()
    files = list(sources.own_files(root, sources.is_foreign))
    suites = tuple(f"{path.parent}/" for path in files if _LIT_CONFIG.fullmatch(path.name))
    for path in files:
        if sources.is_cmake(path):
            calls += calls_in(_text(path))
        elif _LIT_CONFIG.fullmatch(path.name):
            # A tool that is only listed for substitution is not needed until a test runs it.
            code = _TOOL_LIST.sub(lambda tools: _LISTED_NAME.sub("", tools[0]), _without_comments(_text(path)))
            names.update(_tools_in_python(code))
        elif str(path).startswith(suites) or sources.is_test(path, root):
            names.update(_run_by_test(path))
    cmake = _CMakeCode(calls)
    names.update(cmake.names())
    return tuple(sorted(name for name in names - cmake.own_targets() if not _NO_TARGET.fullmatch(name)))


class _CMakeCode:
    """All of a project's commands. A variable has every value that is given to it anywhere."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls = [call for call in calls if call.arguments and call.name not in _ONLY_TEXT]
        self._values: dict[str, dict[str, None]] = defaultdict(dict)
        for name, (first, *rest) in self._calls:
            if name == "list" and first in ("APPEND", "PREPEND") and rest:
                self._values[rest[0]].update(dict.fromkeys(rest[1:]))
            elif name == "set":
                self._values[first].update(dict.fromkeys(takewhile(lambda word: word != "CACHE", rest)))
            elif name == "foreach":
                is_of_lists = rest[:2] == ["IN", "LISTS"]
                self._values[first].update(dict.fromkeys(f"${{{word}}}" if is_of_lists else word for word in rest))

    def own_targets(self) -> set[str]:
        defining = (words for name, words in self._calls if _DEFINES_A_TARGET.fullmatch(name))
        return {words[0] for words in defining if "IMPORTED" not in words}

    def names(self) -> Iterator[str]:
        all_text = " ".join(word for call in self._calls for word in call.arguments)
        for name, words in self._calls:
            if name == "get_property" and all_text.count(words[0]) == 1:
                continue  # It fetches a list of libraries that nothing uses.
            yield from (
                _GENERATORS[word] for word in (name, *_VARIABLE.findall(" ".join(words))) if word in _GENERATORS
            )
            if name == "tablegen" and words[0] == "LLVM":
                yield "llvm-tblgen"
            yield from (f"LLVM{each}" for each in self._components(name, words))
            if name not in ("if", "elseif"):
                yield from _programs(word for mark, word in pairwise(words) if mark == "COMMAND")
            for word in words[name in ("set", "foreach") :]:
                yield from _tools_in(_VARIABLE.sub("${}", word))
                is_computed = word.startswith(("MLIR", "LLVM"))
                for value in self._expanded(word) if is_computed else [word]:
                    yield from _LIBRARY.findall(value)

    def _components(self, name: str, words: Sequence[str]) -> Iterator[str]:
        """Yield the components of LLVM that one command names."""
        listed: Iterable[str] = ()
        if name.startswith("llvm_map_components_to_") or name.endswith("llvm_config"):
            listed = words[1:]
        elif "--libs" in words or "--libfiles" in words:
            after = takewhile(lambda word: not _KEYWORD.fullmatch(word), _after(words, "--libs", "--libfiles"))
            listed = [word for word in after if not word.startswith("-")] or ["all"]
        elif name in ("set", "list"):
            listed = _after(words, "LLVM_LINK_COMPONENTS")
        else:
            listed = takewhile(lambda word: not _KEYWORD.fullmatch(word), _after(words, "LINK_COMPONENTS"))
        for value in (value for word in listed for value in self._expanded(word)):
            if re.fullmatch(r"\w+", value) and not _KEYWORD.fullmatch(value):
                yield value

    def _expanded(self, word: str) -> Iterator[str]:
        return islice(self._values_of(word, frozenset()), _MOST_VALUES)

    def _values_of(self, word: str, open_variables: frozenset[str]) -> Iterator[str]:
        if not (variable := _VARIABLE.search(word)):
            yield from word.split(";")
        elif variable[1] in ("LLVM_TARGETS_TO_BUILD", "LLVM_NATIVE_ARCH"):
            yield "LLVM" * word.startswith("LLVM") + ("AllTargets" if variable[1].endswith("BUILD") else "Native")
        elif variable[1] not in open_variables:
            for value in self._values.get(variable[1], ()):
                yield from self._values_of(word.replace(variable[0], value), open_variables | {variable[1]})


def _after(words: Sequence[str], *marks: str) -> list[str]:
    return next((list(words[index + 1 :]) for index, word in enumerate(words) if word in marks), [])


def _run_by_test(path: Path) -> Iterator[str]:
    text = _text(path)
    runs, *others = (pattern.findall(text) for pattern in _TEST_LINES)
    yield from _programs(word for line in runs for word in _STARTED_BY_LINE.findall(line))
    yield from _tools_in("\n".join(chain(runs, *others)))
    if path.suffix == ".py":
        yield from _tools_in_python(_without_comments(text))
    elif path.suffix == ".sh":
        yield from _tools_in(_without_comments(text))


def _programs(started: Iterable[str]) -> Iterator[str]:
    """Whatever a test or a rule starts by its bare name may be a tool that only this commit has."""
    return (word for word in started if re.fullmatch(r"[A-Za-z][\w-]*", word) and not _SYSTEM_PROGRAM.fullmatch(word))


def _tools_in(text: str) -> list[str]:
    return _TOOL.findall(text) + _RUNTIME_LIBRARY.findall(text)


def _tools_in_python(code: str) -> list[str]:
    return _tools_in("\n".join(_PYTHON_STRING.findall(code)))


def _without_comments(script: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", script)


def _text(path: Path) -> str:
    """What cannot be read here is left for the build to report."""
    with suppress(OSError, EncodingError):
        if path.is_file() and path.stat().st_size < _LARGEST_TEST:
            return read_text(path, errors="replace")
    return ""
