"""Recognises a crash, and names the commands that debug it and that reduce its input."""

import os
import re
import shlex
import signal
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from toyforge.base import console
from toyforge.project.model import Project

_OF_A_CRASH = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV, signal.SIGTRAP)
_IN_A_STACK_DUMP = re.compile(r"Program arguments: (.*)")
_CRASHES_SHOWN = 3


def is_crash(status: int) -> bool:
    return status - 128 in _OF_A_CRASH


def gdb_argv(project: Project, words: Sequence[str]) -> list[str]:
    """Return the command for a gdb that prints MLIR's classes as IR."""
    return ["gdb", "-x", str(project.workspace.llvm / "variants/printers.py"), *words]


def advise(project: Project, argv: Sequence[str]) -> None:
    """`argv` is the command that has crashed."""
    program, words = Path(argv[0]).name, [_shortened(word) for word in argv[1:]]
    start, names, options = console.program_name(), project.names_of(program), project.options_to_repeat()
    debugging = ["exec", "--debug", *options, "--", "gdb", "--args", names.on_path]
    # A plugin must come from the tree that has debug information.
    debugging += [re.sub(r"(trees/[^/]+-[0-9a-f]{8})(-debug)?", r"\1-debug", word) for word in words]
    console.say(f"{names.on_path} has crashed. To debug it:\n  {start} {shlex.join(debugging)}")
    named = (word for before, word in pairwise(["", *words]) if before != "-o" and not word.startswith("-"))
    if inputs := [word for word in named if Path(word).is_file()]:
        flags = _without_files(words, inputs[-1])
        output = f"reduced{'.mlir' if inputs[-1].endswith('bc') else Path(inputs[-1]).suffix}"
        reducing = [
            "reduce",
            inputs[-1],
            "--output",
            output,
            *names.options,
            *options,
            *(["--", *flags] if flags else []),
        ]
        console.say(f"To reduce its input:\n  {start} {shlex.join(reducing)}")


def advise_on_tests(project: Project, outputs: Iterable[str]) -> None:
    """LLVM's programs print their own command as they crash."""
    commands = dict.fromkeys(command for output in outputs for command in _IN_A_STACK_DUMP.findall(output))
    for command in list(commands)[:_CRASHES_SHOWN]:
        advise(project, _words_of(command, project.workspace.root))


def _words_of(command: str, root: Path) -> list[str]:
    """LLVM puts a word in double quotes if it has a space. It has not seen those in a folder that lit has renamed."""
    found = re.findall(rf'"((?:[^"\\]|\\.)*)"|((?:{re.escape(str(root))}|\S)+)', command)
    return [quoted or plain for quoted, plain in found]


def _shortened(word: str) -> str:
    return os.path.relpath(word) if Path(word).is_absolute() and Path(word).is_relative_to(Path.cwd()) else word


def _without_files(words: Sequence[str], file: str) -> list[str]:
    """`reduce` gives the tool its input, its output and the project's plugins itself."""
    kept = (word for before, word in pairwise(["", *words]) if word not in (file, "-o", "--") and before != "-o")
    return [word for word in kept if not re.match(r"--?load-\w+-plugin=", word)]
