"""Parses the shell commands that CMake writes, to learn which programs they start."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

_LIT = ("lit", "llvm-lit", "lit.py", "llvm-lit.py")
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|perl")
_TAKES_A_VALUE = re.compile(r"-[a-z]*o|-[WX]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_REDIRECTION = re.compile(r"\d?[<>]+(&\d|.*)")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_UP_TO_AND = re.compile(rf"(?:{_QUOTED}|(?!&&).)+", re.DOTALL)
_UP_TO_ANY_OPERATOR = re.compile(rf"(?:{_QUOTED}|(?!&&)[^;|()])+", re.DOTALL)
_LARGEST_SCRIPT = 1 << 20
_CHORES = frozenset(
    ": cat cd cmake_echo_color cmake_symlink_library copy copy_directory copy_if_different cp create_symlink echo "  # noqa: SIM905
    "export ln make_directory mkdir mv printf remove remove_directory rename rm touch true".split()
)


@dataclass(frozen=True)
class Call:
    """One program and its arguments, less any `env` or interpreter in front of it."""

    program: Path
    """A bare name if it is looked for on PATH."""
    arguments: Sequence[str]
    cwd: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    launch: tuple[Sequence[str], Mapping[str, str]] | None = None
    """The words and variables that start it, where those are not its own."""

    @property
    def is_lit(self) -> bool:
        return self.program.name in _LIT

    @property
    def verb(self) -> str:
        """The program's name, or that of the plain command which does the same."""
        if self.program.name == "exit" and list(self.arguments) == ["0"]:
            return "true"
        is_portable = self.program.name == "cmake" and len(self.arguments) > 1 and self.arguments[0] == "-E"
        return self.arguments[1] if is_portable else self.program.name

    @property
    def is_chore(self) -> bool:
        """Whether it only prints, or handles the files that it names, as `echo`, `mkdir` and `cp` do."""
        return self.verb in _CHORES

    @property
    def plain_arguments(self) -> list[str]:
        """Those that are not GoogleTest's flags."""
        return [word for word in self.arguments if not word.startswith("--gtest_")]

    @property
    def files(self) -> list[Path]:
        """The files and folders that it names."""
        named = [self.program] if self.program.is_absolute() else []
        named += [Path(os.path.normpath(self.cwd / word)) for word in self.arguments if word and word[0] != "-"]
        return [path for path in named if os.path.exists(path)]  # noqa: PTH110 - never raises

    def values_of(self, *flags: str) -> list[str]:
        """Return the values of an option, written as `--flag value`, `--flag=value` or `-Fvalue`."""
        values = [value for flag, value in pairwise(self.arguments) if flag in flags]
        starts = [f"{flag}=" if flag.startswith("--") else flag for flag in flags]
        joined = ((word, start) for word in self.arguments for start in starts)
        return values + [word[len(start) :] for word, start in joined if word.startswith(start) and word != start]

    def text(self, root: Path) -> str:
        """Return its words and, if it is a script under `root`, the script's own text less its comments."""
        words = " ".join([str(self.program), *self.arguments])
        return f"{words}\n{text_of_script(self.program)}" if self.program.is_relative_to(root) else words


def text_of_script(path: Path) -> str:
    """Return a script's text less its comments, or nothing if the path is no short text file."""
    if not (path.is_file() and path.stat().st_size < _LARGEST_SCRIPT):
        return ""
    content = path.read_text(encoding="utf-8", errors="replace")
    return "" if "\0" in content else re.sub(r"(?m)^\s*#.*", "", content)


def calls_in(argv: Sequence[str], cwd: Path, variables: Mapping[str, str] | None = None) -> list[Call]:
    """Return what these words start: one program, or those of a shell's `-c`."""
    words, variables = list(argv), dict(variables or {})
    while words:
        name = Path(words[0]).name
        if _ASSIGNMENT.match(words[0]):
            key, _, value = words.pop(0).partition("=")
            variables[key] = value
        elif name in ("env", "exec", "time", "--", "{", "!", "if", "then", "else", "do") or name.startswith("--unset="):
            del words[0]
        elif name == "cmake" and words[1:3] in (["-E", "env"], ["-E", "time"]):
            del words[:3]
        elif name == "cmake" and words[1:3] == ["-E", "chdir"] and len(words) > 4:
            cwd, words = cwd / words[3], words[4:]
        elif name == "cmake" and "-P" in words[:-1]:
            return [Call(_absolute(cwd, words[words.index("-P") + 1]), words[1:], cwd, variables)]
        elif _INTERPRETER.fullmatch(name) and (start := _first_operand(words)):
            if name.endswith("sh") and re.fullmatch(r"-\w*c", words[start - 1]):
                return calls_in_line(words[start], cwd, variables)
            program = Path(words[start]) if words[start - 1] in ("-m", "-c") else _absolute(cwd, words[start])
            return [Call(program, words[start + 1 :], cwd, variables)]
        else:
            return [Call(_absolute(cwd, words[0]) if "/" in words[0] else Path(words[0]), words[1:], cwd, variables)]
    return []


def calls_in_line(line: str, cwd: Path, variables: Mapping[str, str] | None = None) -> list[Call]:
    return [call for _, calls in split_chain(line, cwd, variables) for call in calls]


def split_chain(line: str, cwd: Path, variables: Mapping[str, str] | None = None) -> Iterator[tuple[str, list[Call]]]:
    """Yield the text of each part of `a && b | c && d`, and what that part starts."""
    for part in _parts(_UP_TO_AND, line):
        calls = []
        for simple in _parts(_UP_TO_ANY_OPERATOR, part):
            calls += calls_in(_words(simple), cwd, variables)
            if calls and calls[-1].program.name == "cd" and calls[-1].arguments:
                cwd = _absolute(calls[-1].cwd, calls[-1].arguments[-1])
        yield part, calls


def is_one_command(part: str) -> bool:
    return _parts(_UP_TO_ANY_OPERATOR, part) == [part]


def _parts(pattern: re.Pattern[str], line: str) -> list[str]:
    # A match that starts at the second & of an operator has that & in front.
    return [part for found in pattern.findall(line) if (part := found.removeprefix("&").strip())]


def _words(simple: str) -> list[str]:
    try:
        words = shlex.split(simple)
    except ValueError:  # The shell will complain of it.
        words = simple.split()
    kept = []
    for before, word in pairwise(["", *words]):
        if not _REDIRECTION.fullmatch(word) and not re.fullmatch(r"\d?[<>]+", before):
            kept.append(word)
    return kept


def _first_operand(words: Sequence[str]) -> int:
    pairs = enumerate(pairwise(words), 1)
    return next((index for index, (flag, word) in pairs if word[:1] != "-" and not _TAKES_A_VALUE.fullmatch(flag)), 0)


def _absolute(cwd: Path, word: str) -> Path:
    return Path(os.path.normpath(cwd / word))
