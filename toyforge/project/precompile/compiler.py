"""A compiler's command line, taken apart, and the running of it."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
MACRO_OPTIONS = ("-D", "-U")

_OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")
_OUTPUT_SWITCHES = ("-c", "-MD", "-MMD", "-MP")
# These add text to the source, change how it is read, or write more files.
_UNUSUAL = re.compile(r"@|--?(include|imacros|ivfsoverlay|save-temps)|-(x|X|E$|S$|fmodule|fplugin|fdelayed-template)")
_COLOUR_OPTION = re.compile(r"-f(no-)?(diagnostics-color|color-diagnostics).*")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_DIAGNOSTIC = re.compile(r"(?m)^(\S.*?):\d+:\d+: (?:fatal )?(error|warning|note): (.*)$")

Option = tuple[str, str]
"""A name, and a value that is empty unless the option is one of those above."""


@dataclass(frozen=True)
class Diagnostic:
    file: str
    kind: str
    message: str


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes
    seconds: float
    """CPU time."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        text = _COLOUR.sub("", os.fsdecode(self.stderr))
        return [Diagnostic(os.path.realpath(file), *rest) for file, *rest in _DIAGNOSTIC.findall(text)]

    def said_about(self, files: Collection[str]) -> str:
        found = (each for each in self.diagnostics if each.file in files and each.kind != "note")
        return "".join(f"{each.kind}: {each.message!a}\n" for each in found)


@dataclass(frozen=True)
class Compile:
    compiler: str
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
        return cls(argv[0], tuple(each for each in options if each not in outputs), outputs, sources[-1])

    @property
    def is_clang(self) -> bool:
        return os.path.basename(self.compiler).startswith("clang")

    @property
    def is_ordinary_cxx(self) -> bool:
        is_unusual = any(_UNUSUAL.match(name) for name, _ in self.options)
        return self.is_clang and self.source.endswith(CXX_SUFFIXES) and not is_unusual

    @property
    def folders(self) -> list[str]:
        return [value for name, value in self.options if name in FOLDER_OPTIONS]

    @property
    def meaningful_options(self) -> list[Option]:
        """Return the options in a form that is the same before and after ccache has rearranged them."""
        plain = (each for each in self.options if not _COLOUR_OPTION.fullmatch(each[0]))
        return sorted(plain, key=lambda each: (each[0] in FOLDER_OPTIONS, each[0] in MACRO_OPTIONS))

    def with_paths(self, change: Callable[[str], str]) -> Self:
        options = tuple((name, change(value) if name in FOLDER_OPTIONS else value) for name, value in self.options)
        return replace(self, options=options, source=change(self.source))

    def run(self, *more: str) -> Outcome:
        return self.inspect(*words(self.outputs), *more)

    def inspect(self, *action: str) -> Outcome:
        """Run the compiler on the source without writing the object or its list of dependencies."""
        return run([self.compiler, *words(self.options), *action, self.source])


def words(options: Sequence[Option]) -> list[str]:
    return [word for option in options for word in option if word]


def run(argv: Sequence[str], stdin: bytes = b"", cwd: str | None = None) -> Outcome:
    before = cpu_seconds()
    done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd)
    status = 128 - done.returncode if done.returncode < 0 else done.returncode
    return Outcome(status, done.stdout, done.stderr, cpu_seconds() - before)


def cpu_seconds() -> float:
    """Return the time of this process and of its children that have ended."""
    return time.process_time() + cpu_of_children()


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _options(rest: Iterator[str]) -> Iterator[Option]:
    for word in rest:
        if word in _OUTPUT_OPTIONS:
            yield word, next(rest, "")
        elif name := next(filter(word.startswith, FOLDER_OPTIONS + MACRO_OPTIONS), None):
            yield name, word.removeprefix(name) or next(rest, "")
        else:
            yield word, ""
