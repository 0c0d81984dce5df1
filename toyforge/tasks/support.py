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
from invoke.tasks import Task

from toyforge.base import console
from toyforge.base.errors import UsageError

if TYPE_CHECKING:
    from toyforge.base.workspace import Workspace

_COMMON_HELP = {
    "chapter": "Only this chapter, 1 to 7.",
    "toolchain": "A toolchain's name, or the prefix of any MLIR install.",
    "container": "Work in the container, not on the host.",
    "jobs": "How many jobs run at once.",
}

HELP_FLAGS = ("--help", "-h")

Body = Callable[..., None]


def task(**help_by_option: str) -> Callable[[Body], Task[Body]]:
    """Declare a task. Options are str or bool: Invoke answers a malformed int with a traceback."""

    def declare(body: Body) -> Task[Body]:
        options = inspect.signature(body).parameters
        help_texts = {name: text for name, text in _COMMON_HELP.items() if name in options} | help_by_option
        # Invoke's automatic short flags change whenever an option is added.
        repeatable = [name for name, option in options.items() if option.annotation == list[str] | None]
        name = body.__name__.rstrip("_")
        return Task(_handled(body), name=name, help=help_texts, iterable=repeatable, auto_shortflags=False)

    return declare


def _handled(body: Body) -> Body:
    @functools.wraps(body)
    def handled(*args: Any, **kwargs: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _unwind)
        with console.exit_on_failure():
            _refuse_stray_flags(body, kwargs)
            body(*args, **kwargs)
            sys.stdout.flush()

    return handled


def _refuse_stray_flags(body: Body, values: dict[str, Any]) -> None:
    """Invoke takes an unknown flag for the file or name that a task needs, and `new` would make such a folder."""
    for name, option in inspect.signature(body).parameters.items():
        value = str(values.get(name))
        if option.default is option.empty and (value.startswith("--") or value in HELP_FLAGS):
            task_name = body.__name__.replace("_", "-")
            remedy = f"`toyforge --help {task_name}` lists the options. For a path of that name, write ./{value}"
            raise UsageError(f"{task_name} needs its {name.upper()} where `{value}` stands", remedy)


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Leave through the `finally` blocks, which stop children and containers."""
    raise SystemExit(128 + number)


def workspace_for(**flags: object) -> "Workspace":
    """Open the workspace. A switch that is off was not given, so it leaves the setting alone."""
    from toyforge.base.workspace import open_workspace

    return open_workspace(**{name: None if value is False else value for name, value in flags.items()})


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
    from toyforge.generator.catalog import load_catalog

    return load_catalog(workspace.toy).choose(whole_number("--chapter", chapter))


def user_path(text: str | None) -> Path | None:
    return Path(text).expanduser().resolve() if text else None
