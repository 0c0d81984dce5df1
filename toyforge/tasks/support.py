"""What all tasks share: one error handler, and the common options."""

import functools
import inspect
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

from invoke.exceptions import Exit

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.words import HELP_FLAGS as HELP_FLAGS
from toyforge.tasks.words import DeclaredTask, require_all_used

if TYPE_CHECKING:
    from toyforge.base.workspace import Workspace

_COMMON_HELP = {
    "chapter": "Only this chapter of Toy, 1 to 9.",
    "toolchain": "A toolchain's name, or the prefix of any MLIR install.",
    "container": "Work in the container, not on the host.",
    "jobs": "How many jobs run at once.",
}

_DECLARED: dict[str, DeclaredTask] = {}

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
        _DECLARED[name.replace("_", "-")] = declared
        return declared

    return declare


def _handled(body: Body) -> Body:
    @functools.wraps(body)
    def handled(*args: Any, **kwargs: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _unwind)
        with console.exit_on_failure():
            require_all_used(sys.argv[1:], _DECLARED)
            body(*args, **kwargs)
            sys.stdout.flush()

    return handled


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Leave through the `finally` blocks, which stop children and containers."""
    raise SystemExit(128 + number)


def given(flags: dict[str, object]) -> dict[str, object]:
    """Return the flags as settings take them. A switch that is off was not given, so it leaves its setting alone."""
    return {name: None if value is False else value for name, value in flags.items()}


def workspace_for(**flags: object) -> "Workspace":
    """Open the user's project around the current folder, or else Toy's workspace."""
    from toyforge.base.workspace import open_project, open_workspace

    return open_project(**given(flags)) or open_workspace(**given(flags))


def finish(status: int) -> None:
    if status:
        raise Exit(code=int(status))


def whole_number(flag: str, text: str | None) -> int | None:
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise UsageError(f"{flag} takes a whole number, not `{text}`")
    return int(text)


def chapters_for(workspace: "Workspace", chapter: str | None) -> tuple[int, ...]:
    from toyforge.tutorial.generator.catalog import load_catalog

    return load_catalog(workspace.toy).choose(whole_number("--chapter", chapter))


def user_path(text: str | None) -> Path | None:
    return absolute(text) if text else None
