"""Reads the words of a command line, and refuses those that Invoke would accept although they have no effect."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from invoke.parser.argument import Argument
from invoke.parser.context import ParserContext, to_flag
from invoke.tasks import Task

from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute

HELP_FLAGS = ("--help", "-h")

# These steer Invoke's own runner, which no task uses. `clean --dry` would really delete.
_RUNNER_FLAGS = frozenset(
    "--command-timeout -T --dry -R --echo -e --hide --prompt-for-sudo-password --pty -p --warn-only -w".split()  # noqa: SIM905
)
_MAY_BE_EMPTY = ("--command", "--select")

DEFINITIONS = "D"
"""The keyword under which Invoke hands over the values of -D. No task has it: `cmake_definitions` gives them."""
_TAKE_DEFINITIONS = (
    "bench",
    "build",
    "exec",
    "explore",
    "lint",
    "matrix",
    "python",
    "reduce",
    "reproduce",
    "run",
    "test",
    "watch",
)
_DEFINITION = re.compile(r"[^\s=:-][^\s=:]*(:(BOOL|FILEPATH|INTERNAL|PATH|STRING|UNINITIALIZED))?=.*")
_DEFINITION_HELP = "Set a CMake variable of the project, for this command only. May be repeated."


class DeclaredTask(Task[Any]):
    rest = ""
    """What the words after `--` are, if the task takes any."""
    optional_word = ""
    """The parameter that takes a bare word, which may be left out."""

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        """Invoke insists on every positional argument, so the optional word is one only if it was typed."""
        texts = dict(self.help)
        arguments = super().get_arguments(ignore_unknown_help)
        self.help = texts  # Invoke has used them up.
        if self.name in _TAKE_DEFINITIONS:
            arguments.append(Argument(DEFINITIONS, kind=list, help=_DEFINITION_HELP))
        for argument in arguments:
            if argument.name == self.optional_word:
                argument.positional = self._has_bare_word(arguments)
        return arguments

    def _has_bare_word(self, arguments: Sequence[Argument]) -> bool:
        words, name = _split(sys.argv[1:])[0], self.name.replace("_", "-")
        own = words[words.index(name) :] if name in words else []
        take_values = _flags_with_values(arguments)
        bare = (word for previous, word in pairwise(own) if not word.startswith("-") and previous not in take_values)
        first = next(bare, None)
        # A task's name starts the next task, as in `toolchain-install build`.
        return first is not None and first not in TASKS


TASKS: dict[str, DeclaredTask] = {}
"""All that have been declared, by name."""


def after_dashes() -> list[str]:
    """Return the words after `--`, as typed. Invoke joins them with spaces."""
    return _split(sys.argv[1:])[1]


def cmake_definitions() -> list[str]:
    """Return each -D of the command line, as CMake takes it. They hold for all of the command's tasks."""
    words = _split(sys.argv[1:])[0]
    return [f"-D{value}" for flag, value in pairwise(words) if flag == "-D" and "=" in value]


def with_definitions_apart(argv: Sequence[str]) -> list[str]:
    """Turn `-DNAME=VALUE` into two words, since Invoke would split it at the `=`, or take it for its own -D."""
    before = _split(argv)[0]
    words: list[str] = []
    task, take_values = "", set[str]()
    for index, word in enumerate(before):
        is_a_value = bool(words) and words[-1] in take_values
        if word in TASKS and not is_a_value:
            task, take_values = word, _flags_with_values(TASKS[word].get_arguments())
        if is_a_value or not word.startswith("-D"):
            words.append(word)
            continue
        value = word[2:] or "".join(before[index + 1 : index + 2])
        if task or "=" in value:
            _require_definition(task, value)
        words += ["-D", value] if word != "-D" else [word]
    return [*words, *argv[len(before) :]]


def _require_definition(task: str, value: str) -> None:
    if not task:
        raise UsageError("-D must come after the task's name", "Write it as in `toyforge build -DNAME=VALUE`.")
    if task not in _TAKE_DEFINITIONS:
        raise UsageError(f"-D has no effect on {task}", f"These tasks take it: {', '.join(_TAKE_DEFINITIONS)}.")
    if not _DEFINITION.fullmatch(value):
        raise UsageError(f"-D takes NAME=VALUE or NAME:TYPE=VALUE, not `{value}`", _see_help(task))


def whole_number(flag: str, text: str | None) -> int | None:
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise UsageError(f"{flag} takes a whole number, not `{text}`")
    return int(text)


def user_path(text: str | None) -> Path | None:
    return absolute(text) if text else None


def require_all_used(argv: Sequence[str]) -> None:
    """Refuse a command line that Invoke has parsed, if one of its words would be dropped."""
    before, rest = _split(argv)
    start = next((index for index, word in enumerate(before) if word in TASKS), None)
    if start is None:
        return  # Another program's task has called ours.
    for flag in _RUNNER_FLAGS.intersection(word.partition("=")[0] for word in before[:start]):
        raise UsageError(f"{flag} is a flag of Invoke that has no effect on toyforge's tasks", "Leave it out.")

    words = iter(before[start + 1 :])
    name = before[start]
    while following := _check_task(name, TASKS[name], words):
        if following not in TASKS:
            return
        name = following
    if "--no-build" in before and cmake_definitions():
        raise UsageError("-D has no effect with --no-build", "Leave out one of them.")
    if rest and not TASKS[name].rest:
        raise UsageError(f"{name} takes no words after `--`, and was given `{' '.join(rest)}`", _see_help(name))


def _check_task(name: str, task: DeclaredTask, words: Iterator[str]) -> str | None:
    """Read one task's words. Return the name of the next task, if there is one."""
    context = ParserContext(name=name, args=task.get_arguments())
    needed = [argument.names[0] for argument in context.positional_args]
    given: dict[str, str] = {}
    for word in words:
        flag, has_value, value = word.partition("=")
        if option := context.flags.get(context.inverse_flags.get(flag, flag)):
            if option.takes_value and not has_value:
                value = next(words, "")
            may_be_empty = flag in _MAY_BE_EMPTY or (option.optional and not has_value)
            if option.takes_value and (value in context.flags or not (value or may_be_empty)):
                raise UsageError(f"{flag} needs a value", _see_help(name))
            if option.kind is not list and given.setdefault(option.names[0], flag + value) != flag + value:
                raise UsageError(f"{name} takes {flag} once, with one value", _see_help(name))
            if flag == "-D":
                _require_definition(name, value)
            needed = [each for each in needed if each != option.names[0]]
        elif needed:
            # Invoke takes any word for the file or name that a task needs, and `new` would make such a folder.
            if word.startswith("--") or word in ("", *HELP_FLAGS):
                remedy = f"`toyforge --help {name}` lists the options. For a path of that name, write ./{word}"
                raise UsageError(f"{name} needs its {needed[0].upper()} where `{word}` stands", remedy)
            del needed[0]
        elif word.startswith("-"):
            raise UsageError(f"{name} has no option {flag}", _see_help(name))
        else:
            return word
    return None


def _flags_with_values(arguments: Sequence[Argument]) -> set[str]:
    return {to_flag(argument.names[0]) for argument in arguments if argument.takes_value}


def _split(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    dashes = argv.index("--") if "--" in argv else len(argv)
    return list(argv[:dashes]), list(argv[dashes + 1 :])


def _see_help(name: str) -> str:
    return f"`toyforge --help {name}` lists its options."
