"""How a task is declared: with the help for the common options, and one error handler."""

import functools
import inspect
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from invoke.exceptions import Exit

from toyforge.base import console
from toyforge.tasks.command_line import DEFINITIONS, TASKS, DeclaredTask, require_all_used

_COMMON_HELP = {
    "chapter": "Only this chapter of Toy, 1 to 9.",
    "toolchain": "A toolchain's name, or the prefix of any MLIR install.",
    "container": "Work in the container, not on the host.",
    "debug": "With debug information, in a tree of its own.",
    "sanitize": "With these sanitizers, in a tree of its own: address, undefined, both with a comma, or thread.",
    "coverage": "Report which lines, operations and passes the tests reach, also in build/coverage/.",
    "junit": "Also write the results to this XML file.",
    "jobs": "How many jobs run at once.",
}

Body = Callable[..., None]


def task(rest: str = "", optional_word: str = "", **help_by_option: str) -> Callable[[Body], DeclaredTask]:
    """Declare a task. `rest` describes the words that it takes after `--`.

    `optional_word` names a parameter that is given as a bare word, or not at all.
    Options are str or bool: Invoke answers a malformed int with a traceback. One that is both may lack its value.
    """

    def declare(body: Body) -> DeclaredTask:
        options = inspect.signature(body).parameters
        help_texts = {name: text for name, text in _COMMON_HELP.items() if name in options} | help_by_option
        # Invoke's automatic short flags change whenever an option is added.
        repeatable = [name for name, option in options.items() if option.annotation == list[str] | None]
        name = body.__name__.rstrip("_")
        declared = DeclaredTask(_handled(body), name=name, help=help_texts, iterable=repeatable, auto_shortflags=False)
        declared.rest, declared.optional_word = rest, optional_word
        declared.optional = tuple(name for name, option in options.items() if option.annotation == str | bool | None)
        TASKS[name.replace("_", "-")] = declared
        return declared

    return declare


def _handled(body: Body) -> Body:
    @functools.wraps(body)
    def handled(*args: Any, **kwargs: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _unwind)
        with console.exit_on_failure():
            require_all_used(sys.argv[1:])
            kwargs.pop(DEFINITIONS, None)
            body(*args, **kwargs)

    return handled


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Leave through the `finally` blocks, which stop children and containers."""
    raise SystemExit(128 + number)


def finish(status: int) -> None:
    if status:
        raise Exit(code=int(status))
