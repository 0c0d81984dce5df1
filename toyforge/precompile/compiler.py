"""Parses a compiler's command line, and runs the compiler."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from toyforge.process.command import shell_status

CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
MACRO_OPTIONS = ("-D", "-U")

_PRELUDE_OPTIONS = ("-include", "-imacros")
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")
_OUTPUT_SWITCHES = ("-c", "-MD", "-MMD", "-MP")
# Options that say how to compile, and make the compiler read no file beyond those that it lists.
_SETTING = re.compile(
    r"-(W(?![pal],)|O|g|std(lib)?=|m(?!llvm)|p|w$|-coverage$|-target="
    r"|f(?!module|prebuilt|plugin|pass-plugin|delayed-template|time-trace|embed|profile-(\w+-)?use))"
)
_CLANG_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_DIAGNOSTIC = re.compile(r"(?m)^(\S.*?):\d+:\d+: (?:fatal error|error|warning|note): ")

Option = tuple[str, str]
"""A name, and a value that is empty unless the option is one of those named above."""


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def files_in_diagnostics(self) -> set[str]:
        return set(map(os.path.realpath, _DIAGNOSTIC.findall(_COLOUR.sub("", os.fsdecode(self.stderr)))))


@dataclass(frozen=True)
class Compile:
    argv: tuple[str, ...]
    options: tuple[Option, ...]
    outputs: tuple[Option, ...]
    source: str

    @classmethod
    def parse(cls, argv: Sequence[str]) -> Self | None:
        """Return None for anything but the compile of one source, which CMake and ccache name last."""
        options = list(_options(iter(argv[1:])))
        if ("-c", "") not in options or len(sources := [name for name, _ in options if name[:1] not in "-@"]) == 0:
            return None
        options.remove((sources[-1], ""))
        outputs = tuple(each for each in options if each[0] in _OUTPUT_OPTIONS + _OUTPUT_SWITCHES)
        return cls(tuple(argv), tuple(each for each in options if each not in outputs), outputs, sources[-1])

    @property
    def compiler(self) -> str:
        return self.argv[0]

    @property
    def is_clang(self) -> bool:
        return os.path.basename(self.compiler).startswith("clang")

    @property
    def is_understood(self) -> bool:
        """Whether every option is known to have the compiler read only what it then lists. Only then is work reused."""
        known = FOLDER_OPTIONS + MACRO_OPTIONS + _PRELUDE_OPTIONS
        others = (name for name, value in self.options if name not in known or value.startswith("-"))
        are_settings = all(_SETTING.match(name) and not os.path.exists(name.partition("=")[2]) for name in others)
        return are_settings and not any(map(os.environ.get, _CLANG_VARIABLES))

    @property
    def has_prelude(self) -> bool:
        """Whether an option puts text before the source."""
        return any(name in _PRELUDE_OPTIONS for name, _ in self.options)

    @property
    def can_take_a_header(self) -> bool:
        return self.is_clang and self.source.endswith(CXX_SUFFIXES) and self.is_understood and not self.has_prelude

    @property
    def folders(self) -> list[str]:
        return [value for name, value in self.options if name in FOLDER_OPTIONS]

    @property
    def object(self) -> str:
        return dict(self.outputs).get("-o", "")

    @property
    def listing(self) -> str | None:
        """The file in which the compiler lists all that it has read, the system's headers included."""
        return dict(self.outputs).get("-MF") if ("-MD", "") in self.outputs else None

    def preprocess(self, *more: str) -> Outcome:
        return run([self.compiler, *words(self.options), "-E", "-w", *more, self.source])


def words(options: Iterable[Option]) -> list[str]:
    return [word for option in options for word in option if word]


def macro_name(definition: str) -> str:
    """Return the name in the value of a -D or -U option."""
    return re.split(r"[(=\s]", definition)[0]


def run(argv: Sequence[str], stdin: bytes = b"", cwd: str | None = None) -> Outcome:
    done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd)
    return Outcome(shell_status(done.returncode), done.stdout, done.stderr)


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def cpu_seconds() -> float:
    """Return the time of this process and of its children that have ended."""
    return time.process_time() + cpu_of_children()


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _options(rest: Iterator[str]) -> Iterator[Option]:
    for word in rest:
        if word in _OUTPUT_OPTIONS + _PRELUDE_OPTIONS:
            yield word, next(rest, "")
        elif name := next(filter(word.startswith, FOLDER_OPTIONS + MACRO_OPTIONS), None):
            yield name, word.removeprefix(name) or next(rest, "")
        # CMake gives each C++20 source a file of options for its modules, which is empty if it has none.
        elif not (word.startswith("@") and os.path.isfile(word[1:]) and not read_bytes(word[1:]).strip()):
            yield word, ""
