"""A test's RUN: lines as steps, each of which belongs to the judge or to the guest."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import Any

from lit import ShUtil, TestRunner  # type: ignore[import-untyped]

from .places import FILES, SCRATCH, TOOLCHAIN

SUBMITTED_PROGRAMS = ("toyc", "toy-opt")
# None of these runs what it reads. sed could, so it is started with --sandbox.
JUDGES_TOOLS = (
    *("FileCheck", "count", "split-file", "cat", "cd", "chmod", "cmp", "cp", "cut", "diff", "echo", "false", "grep"),
    *("head", "ls", "mkdir", "mv", "od", "printf", "rm", "sed", "sort", "tail", "test", "touch", "tr", "true", "uniq"),
    "wc",
)

_PATH_WITHIN_A_WORD = re.compile(rf"{FILES}/[^\s,:;(){{}}'\"]*")
_LONGEST_PATH, _LONGEST_NAME = 1000, 255


class UnsafeTestError(Exception):
    """A test cannot be judged safely."""


class Stream(Enum):
    PIPE = "the next command"
    LOG = "the test's log"


@dataclass(frozen=True)
class OutputFile:
    name: str
    appends: bool = False


@dataclass
class Step:
    """One command of a pipeline, less the `not` and `env` before it."""

    argv: list[Any]
    """Strings, and lit's globs."""
    variables: dict[str, str] = field(default_factory=dict)
    negations: int = 0
    expects_crash: bool = False
    stdin: str | None = None
    stdout: Stream | OutputFile = Stream.PIPE
    stderr: Stream | OutputFile = Stream.LOG

    @property
    def program(self) -> str:
        return str(self.argv[0])

    @property
    def is_judges(self) -> bool:
        return self.program in JUDGES_TOOLS

    def words(self, cwd: Path) -> list[str]:
        return [self.program, *TestRunner.expand_glob_expressions(self.argv, str(cwd))[1:]]

    def paths(self, cwd: Path) -> list[Path]:
        """Return each path that the command may mean, whether or not it exists."""
        return [path for word in (*self.variables.values(), *self.words(cwd)) for path in _paths_in(word, cwd)]

    def output(self, cwd: Path) -> Path | None:
        """Return the file that -o names."""
        words = [part for word in self.words(cwd) for part in (word.split("=", 1) if word[:1] == "-" else [word])]
        names = [name for flag, name in pairwise(words) if flag in ("-o", "--o") and name != "-"]
        return located(names[-1], cwd) if names else None


@dataclass(frozen=True)
class Line:
    place: str
    text: str
    pipelines: list[tuple[str, list[Step]]]
    """Each with the `;`, `&&` or `||` before it."""


def parse_script(commands: Sequence[str]) -> list[Line]:
    """Take lit's commands, with its substitutions made."""
    lines = []
    for command in commands:
        marked = re.fullmatch(TestRunner.kPdbgRegex, command)
        place, text = (marked[1], marked[2].strip()) if marked else ("RUN:", command)
        try:
            lines.append(Line(place, text, list(_pipelines(ShUtil.ShParser(text).parse())) if text else []))
        except (ValueError, UnsafeTestError) as error:
            raise UnsafeTestError(f"{place}: {error}") from None
    return lines


def steps_of(lines: Sequence[Line]) -> list[Step]:
    return [step for line in lines for _, steps in line.pipelines for step in steps]


def is_runnable_by_guest(program: str, cwd: Path) -> bool:
    """LLVM's tools are the guest's too, since some run their input. A shell is not: it would show its script."""
    if "/" in program:
        return located(program, cwd).is_relative_to(SCRATCH)
    folders = (TOOLCHAIN / "bin", TOOLCHAIN / "tools/bin")
    return program in SUBMITTED_PROGRAMS or any((folder / program).is_file() for folder in folders)


def located(name: str, cwd: Path) -> Path:
    return Path(os.path.normpath(cwd / name))


def _paths_in(word: str, cwd: Path) -> list[Path]:
    """A path may be the whole word, an option's value, or a part of one, as in a pass pipeline."""
    whole = word.partition("=")[2] if word.startswith("-") else word
    names = [whole] if whole and _could_be_path(whole) else []
    if not whole.startswith(str(FILES)) or whole.count(str(FILES)) > 1:
        names += filter(_could_be_path, _PATH_WITHIN_A_WORD.findall(word))
    return [located(name, cwd) for name in dict.fromkeys(names)]


def _could_be_path(name: str) -> bool:
    """Asking the system about a longer one is an error."""
    return len(name) < _LONGEST_PATH and all(len(os.fsencode(part)) <= _LONGEST_NAME for part in name.split("/"))


def _pipelines(parsed: Any, operator: str = ";") -> Iterator[tuple[str, list[Step]]]:
    if not isinstance(parsed, ShUtil.Seq):
        yield operator, [_step(command) for command in parsed.commands]
    elif parsed.op == "&":
        raise UnsafeTestError("`&` would run two commands at once")
    else:
        yield from _pipelines(parsed.lhs, operator)
        yield from _pipelines(parsed.rhs, parsed.op)


def _step(command: Any) -> Step:
    step = Step(list(command.args))
    while len(step.argv) > 1 and step.program in ("not", "!", "env"):
        if step.argv.pop(0) == "env":
            while len(step.argv) > 1 and "=" in step.program:
                name, _, value = str(step.argv.pop(0)).partition("=")
                step.variables[name] = value
        elif step.program == "--crash" and len(step.argv) > 1:
            step.argv.pop(0)
            step.expects_crash = True
        else:
            step.negations += 1
    for operator, name in command.redirects:
        _redirect(step, operator, str(name))
    return step


def _redirect(step: Step, operator: tuple[Any, ...], name: str) -> None:
    match operator, name:
        case ("<",), _:
            step.stdin = name
        case (">&", 2), "1":
            step.stderr = step.stdout
        case (">" | ">>" as arrow,), _:
            step.stdout = OutputFile(name, appends=arrow == ">>")
        case (">" | ">>" as arrow, 2), _:
            step.stderr = OutputFile(name, appends=arrow == ">>")
        case (">&" | "&>",), _:
            step.stdout = step.stderr = OutputFile(name)
        case _:
            raise UnsafeTestError(f"lit has no redirection `{''.join(map(str, reversed(operator)))}{name}`")
